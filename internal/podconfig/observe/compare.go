package observe

import (
	"crypto/sha256"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
)

// State is how a pod stands with one config.
type State string

// The states.
const (
	// Current pods have what the config would give them now.
	Current State = "current"
	// Stale pods got the config, but would now get something else.
	Stale State = "stale"
	// Missed pods were created without the config.
	Missed State = "missed"
)

// Comparison is how a group's pods compare with what a new template would get.
type Comparison struct {
	Outcome *inject.Outcome
	// States has an entry for each config that the pods got or would get. It is empty for a group without pods.
	States map[podconfig.Key]State
	// ChangedFiles are the paths at which the pods would get other settings.
	ChangedFiles []string
	// Lost are the revisions, by name, that the pods rightly mount but that have been deleted.
	Lost map[string]*inject.Revision
	// Covered are the files that the pods are to get in place, with no rollout.
	Covered []*plan.File

	// reloadable is true if the pods differ only in files that their sidecars can reload.
	reloadable bool
	// baseEdits has the configs that the pods are behind with only through a base that they mount, each with the
	// reason.
	baseEdits map[podconfig.Key]string
	// causes has the versioned configs that would give the pods something else, each with whether it was edited.
	causes map[podconfig.Key]bool
	// unexplained is true if no config or input accounts for the difference.
	unexplained bool
	// baseless is a path at which the pods got a file with a base, and would now get one without.
	baseless string
}

// Behind reports whether the group is of its workload's current template, and has no pods or would get something else.
func (g *Group) Behind() bool {
	return g.Comparison != nil && !g.Replaced() && (len(g.Pods) == 0 || len(g.causes) > 0)
}

// Count adds the group's pods to the counts of a config.
func (g *Group) Count(key podconfig.Key, counts *v1alpha1.PodCounts) {
	switch n := int32(len(g.Pods)); g.States[key] {
	case Current:
		counts.Current += n
	case Stale:
		counts.Stale += n
	case Missed:
		counts.Missed += n
	}
}

// changedFile is a file that the pods have, and would now get with other settings.
type changedFile struct {
	had        plan.RecordedFile
	wanted     *plan.File
	reloadable bool
}

// compare finds out which configs the pods are behind with. A config is only if the pods would get
// something else, and it has a part in that.
func (n *Namespace) compare(g *Group) error {
	o := g.Outcome
	had := ptr.Deref(o.PreviousRecord, plan.Record{})
	for _, c := range o.Configs {
		g.States[c.Key] = Current
	}
	for _, c := range had.Configs {
		g.States[c.Key] = Current
	}
	if err := n.compareSidecar(g, &had); err != nil {
		return err
	}

	refused := o.Findings.Refused()
	var files []changedFile
	if !refused {
		var err error
		if files, err = n.compareFiles(g, &had); err != nil {
			return err
		}
	}
	reshaped := had.InjectionHash != o.InjectionHash()
	files = n.setBaseEditsAside(g, &had, files)
	if !refused && !reshaped && len(files) == 0 {
		return nil
	}
	g.reloadable = !refused && !reshaped &&
		!slices.ContainsFunc(files, func(f changedFile) bool { return !f.reloadable })

	g.findConfigCauses(&had, reshaped, files)
	for _, f := range files {
		g.findInputCauses(f)
	}
	g.unexplained = len(g.causes) == 0
	for key := range g.States {
		_, isCause := g.causes[key]
		if key.HasVersions() && g.unexplained {
			g.causes[key], isCause = false, true
		}
		if isCause {
			g.markBehind(&had, key)
		}
	}
	return nil
}

// findConfigCauses adds the configs whose own part in the plan has changed. That is an edit if
// their version has too, and else a change of a value that a variable or a mount takes.
func (g *Group) findConfigCauses(had *plan.Record, reshaped bool, files []changedFile) {
	o := g.Outcome
	hadVersions := g.Versions()
	for key := range g.States {
		var wantedHash, wantedVersion string
		i := slices.IndexFunc(o.Configs, func(c *plan.Config) bool { return c.Key == key })
		if i >= 0 {
			wantedHash, wantedVersion = o.ConfigHash(o.Configs[i]), o.Configs[i].Version
		}
		hadHash, _ := had.Config(key)
		hadVersion, got := hadVersions[key.ID()]
		// A version that is not known leaves nothing to go back to.
		edited := hadVersion != wantedVersion && (!got || hadVersion != "")
		inFile := slices.ContainsFunc(files, func(f changedFile) bool { return f.wanted.From(key) })
		differs := hadHash != wantedHash && (reshaped || inFile || i < 0)
		if key.HasVersions() && (differs || o.Findings.Refused()) {
			g.causes[key] = edited
		}
	}
}

// findInputCauses adds the configs to which a file's change comes from a base, a value or a schema.
func (g *Group) findInputCauses(f changedFile) {
	had, wanted := f.had.Sources, f.wanted.Sources
	explained := false
	var layers, withNewValues []podconfig.Key
	for _, l := range f.wanted.Layers {
		layers = append(layers, l.Config)
		_, isCause := g.causes[l.Config]
		explained = explained || isCause
	}
	for key := range g.causes {
		explained = explained || !g.Outcome.Selected(key)
	}
	for _, values := range wanted.Values {
		if len(had.Values) > 0 && !slices.Contains(had.Values, values) {
			withNewValues = append(withNewValues, values.Key)
		}
	}

	causes := withNewValues
	newBase := had.Base != "" && had.Base != wanted.Base
	if newBase || !explained && len(withNewValues) == 0 {
		causes = layers
	}
	for _, key := range causes {
		if _, isCause := g.causes[key]; !isCause {
			g.causes[key] = false
		}
	}
}

func (g *Group) markBehind(had *plan.Record, key podconfig.Key) {
	g.States[key] = Missed
	if _, got := had.Config(key); got {
		g.States[key] = Stale
	}
}

// compareSidecar counts a pod as current if it has been given an ephemeral container in the sidecar's place.
func (n *Namespace) compareSidecar(g *Group, had *plan.Record) error {
	o := g.Outcome
	for _, c := range had.Configs {
		if !c.Key.HasVersions() && !o.Selected(c.Key) {
			g.States[c.Key] = Stale
		}
	}
	c := o.SidecarConfig
	if c == nil {
		return nil
	}
	g.States[c.Key] = Current
	if got, _ := had.Config(c.Key); got != o.ConfigHash(c) || o.Findings.Refused() {
		g.markBehind(had, c.Key)
	}
	if g.States[c.Key] != Missed {
		return nil
	}
	for _, listed := range g.Pods {
		var pod corev1.Pod
		err := n.View.Client.Get(n.View.Context(), client.ObjectKeyFromObject(listed), &pod)
		if err != nil || !c.Sidecar.RunsIn(&pod) {
			return client.IgnoreNotFound(err)
		}
	}
	g.States[c.Key] = Current
	return nil
}

// compareFiles goes by content, because a revision's name also changes when an input is deleted and made again.
func (n *Namespace) compareFiles(g *Group, had *plan.Record) ([]changedFile, error) {
	var changed []changedFile
	for i, f := range g.Outcome.Files {
		for _, got := range had.Files {
			if !got.Is(f) {
				continue
			}
			difference, err := n.compareContent(g, got.Revision, g.Outcome.Revisions[i])
			if err != nil {
				return nil, err
			}
			// This keeps the live Secret in existence.
			if difference == same && got.Started != "" && f.Covers(&got) {
				g.Covered = append(g.Covered, f)
			}
			if difference == same {
				continue
			}
			changed = append(changed, changedFile{got, f, got.Reloads() && difference == reloadable})
			g.ChangedFiles = append(g.ChangedFiles, f.Spec.Path)
			if got.Based && f.Baseless() {
				g.baseless = f.Spec.Path
			}
		}
	}
	g.ChangedFiles = slices.Compact(g.ChangedFiles)
	return changed, nil
}

// contentPair is the digests of a stored file and of a rendered one.
type contentPair [2][sha256.Size]byte

// difference is how far a rendered file is from a stored one.
type difference int

const (
	// needsRestart is the zero value, for a file that cannot be compared.
	needsRestart difference = iota
	// reloadable files differ in nothing that is known to need a restart.
	reloadable
	// same files differ in their comments at most.
	same
)

func (n *Namespace) compareContent(g *Group, name string, rev *inject.Revision) (difference, error) {
	stored, err := n.View.Revision(name)
	switch {
	case err != nil:
		return needsRestart, err
	case stored == nil && store.IsNameOf(name, rev):
		g.Lost[name] = rev
		return same, nil
	case stored == nil:
		return needsRestart, nil
	case stored.Sum == rev.Sum:
		return same, nil
	}
	pair := contentPair{stored.Sum, rev.Sum}
	found, known := n.Memo.differences[pair]
	if !known {
		found, known = n.previous.differences[pair]
	}
	if !known {
		content, err := store.RevisionContent(n.View, name)
		if err != nil {
			return needsRestart, err
		}
		found = differenceOf(content, rev)
	}
	n.Memo.differences[pair] = found
	return found, nil
}

func differenceOf(content []byte, rev *inject.Revision) difference {
	switch {
	case rev.SameSettings(content):
		return same
	case rev.Reloadable(content):
		return reloadable
	}
	return needsRestart
}

// obstacle says why no new pod may take the place of the group's, or is empty.
func (c *Comparison) obstacle() string {
	switch {
	case c.Outcome.Findings.Refused():
		return "new pods would be refused"
	case len(c.Outcome.MissingRefs) > 0:
		return "new pods could not start: " + c.Outcome.MissingRefs.Refusal()
	case c.baseless != "":
		return "the base of " + c.baseless + " has gone; bring it back, or set base to {empty: true}"
	}
	return ""
}

// wanted is a digest of what the pods would get. It changes with every edit, so that a retry counts as a change.
func (c *Comparison) wanted() string {
	parts := []string{c.Outcome.InjectionHash()}
	for _, config := range c.Outcome.Configs {
		parts = append(parts, config.Version)
	}
	for _, rev := range c.Outcome.Revisions {
		parts = append(parts, rev.Name)
	}
	return digest(parts...)
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}
