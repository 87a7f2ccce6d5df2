package survey

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/revision"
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

// Assessment is how a group's pods compare with what they would get now.
type Assessment struct {
	*Group
	Outcome *inject.Outcome
	// States has an entry, by ID, for each config that the pods got or would get.
	States map[podconfig.Key]State
	// ChangedFiles are the paths at which the pods would get other content.
	ChangedFiles []string
	// Lost are the revisions, by name, that the pods rightly mount but that have been deleted.
	Lost map[string]*inject.Revision

	// edited are the PodConfigs that were written, deleted or newly chosen since the pods were created,
	// and rerendered those that have a part in a changed file.
	edited, rerendered []podconfig.Key
	// baseless is a path at which the pods got a file with a base, and would now get one without.
	baseless string
}

// Assess compares a group with its outcome.
func Assess(g *Group, o *inject.Outcome, view *revision.View) (*Assessment, error) {
	a := &Assessment{Group: g, Outcome: o, States: map[podconfig.Key]State{}, Lost: map[string]*inject.Revision{}}
	had := o.PreviousRecord
	if had == nil {
		had = new(plan.Record)
	}
	refused := o.Findings.Refused()
	if !refused {
		if err := a.compareFiles(had, view); err != nil {
			return nil, err
		}
	}

	wanted := map[podconfig.Key]string{}
	for _, c := range o.Configs {
		wanted[c.Key] = o.ConfigHash(c)
	}
	if o.SidecarConfig != nil {
		wanted[o.SidecarConfig.Key] = o.ConfigHash(o.SidecarConfig)
	}
	for key := range wanted {
		a.States[key] = Current
	}
	for _, c := range had.Configs {
		a.States[c.Key] = Current
	}

	// A config is behind only if the pods would get something else, and it has a part in that.
	reshaped := refused || had.InjectionHash != o.InjectionHash()
	changed := reshaped || len(a.ChangedFiles) > 0
	for key := range a.States {
		got, _ := had.Config(key)
		_, selected := wanted[key]
		switch rerendered := slices.Contains(a.rerendered, key); {
		case isZuul(key) && got != wanted[key], isZuul(key) && refused:
		case isZuul(key) || !changed:
			continue
		case got != wanted[key] && (reshaped || rerendered || !selected):
			a.edited = append(a.edited, key)
		case !rerendered && !refused:
			continue
		}
		a.fallBehind(had, key)
	}
	if changed && len(a.edited)+len(a.rerendered) == 0 {
		for key := range a.States {
			if !isZuul(key) {
				a.fallBehind(had, key)
			}
		}
	}
	return a, nil
}

func (a *Assessment) fallBehind(had *plan.Record, key podconfig.Key) {
	a.States[key] = Missed
	if _, got := had.Config(key); got {
		a.States[key] = Stale
	}
}

func isZuul(key podconfig.Key) bool {
	return key.Kind == v1alpha1.ZuulTenantConfigKind
}

// compareFiles goes by content, because a revision's name also changes when an input is deleted and made again.
func (a *Assessment) compareFiles(had *plan.Record, view *revision.View) error {
	for i, f := range a.Outcome.Files {
		rev := a.Outcome.Revisions[i]
		for _, got := range had.Files {
			if got.Path != f.Spec.Path || !overlap(got.Containers, f.Containers) {
				continue
			}
			switch holding, err := view.Compare(got.Revision, rev); {
			case err != nil:
				return err
			case holding == revision.Lost:
				a.Lost[got.Revision] = rev
			case holding == revision.Differs:
				a.ChangedFiles = append(a.ChangedFiles, f.Spec.Path)
				if got.Based && f.Baseless() {
					a.baseless = f.Spec.Path
				}
				for _, l := range f.Layers {
					a.rerendered = append(a.rerendered, l.Config)
				}
			}
		}
	}
	a.ChangedFiles = slices.Compact(a.ChangedFiles)
	return nil
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

// NoteAdoption counts a scheduler as current if config-update has given it an agent since it was created.
func (a *Assessment) NoteAdoption(ctx context.Context, live client.Reader) error {
	zuul := a.Outcome.SidecarConfig
	if zuul == nil || a.States[zuul.Key] != Missed {
		return nil
	}
	for _, meta := range a.Pods {
		var pod corev1.Pod
		if err := live.Get(ctx, client.ObjectKeyFromObject(meta), &pod); err != nil || !zuul.Sidecar.RunsIn(&pod) {
			return client.IgnoreNotFound(err)
		}
	}
	a.States[zuul.Key] = Current
	return nil
}

// Behind returns the PodConfigs with which the pods are stale or missed, sorted.
func (a *Assessment) Behind() []podconfig.Key {
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(a.States), podconfig.Key.Compare), func(key podconfig.Key) bool { return isZuul(key) || a.States[key] == Current })
}

// NoRestartAsked is the obstacle that users set themselves.
const NoRestartAsked = "onChange is None"

// Obstacle says why pods that are behind should not be restarted, whatever their workload, or is empty.
// restarts says whether a PodConfig, which may have been deleted, asks for restarts.
func (a *Assessment) Obstacle(restarts func(key podconfig.Key) bool) string {
	// An edit decides for itself. A changed input counts only if no edit is being held back.
	deciding := a.edited
	if len(deciding) == 0 {
		deciding = a.rerendered
	}
	switch {
	case a.Outcome.Findings.Refused():
		return "new pods would be refused"
	case len(a.Outcome.MissingRefs) > 0:
		return "new pods could not start: " + a.Outcome.MissingRefs.Refusal()
	case a.baseless != "":
		return "the base of " + a.baseless + " has gone; bring it back, or set base to {empty: true}"
	case a.Outcome.SidecarConfig != nil:
		return "Zuul schedulers are never restarted"
	case len(deciding) == 0:
		return "something changed the pod after Inlay did, which a restart would not mend"
	case !slices.ContainsFunc(deciding, restarts):
		return NoRestartAsked
	}
	return ""
}
