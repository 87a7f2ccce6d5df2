package rollout

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// A template is pinned to the versions that its pods get. Pins make a config behave as an image does:
// a replacement pod is like the pod before it, and going back to a template brings its versions back.

// pinTemplates pins the templates that have begun to run, and forgets those that have gone.
func (s *Step) pinTemplates() {
	w, state := s.Workload, &s.State
	running := map[string][]*Pod{}
	for _, p := range w.Pods {
		running[p.Template] = append(running[p.Template], p)
	}
	maps.DeleteFunc(state.Templates, func(template string, _ v1alpha1.Versions) bool {
		return running[template] == nil && !slices.Contains(w.Templates, template)
	})
	if state.Templates == nil {
		state.Templates = map[string]v1alpha1.Versions{}
	}

	// Later on, a template that is running but not current may be one whose workload's event is late.
	if state.Current == "" {
		for template, pods := range running {
			s.pin(template, pods)
		}
	}
	if w.Template == "" {
		return
	}
	s.noteTemplateChange()
	// A reload moves the pin itself, once a pod has stayed healthy.
	if !active(state.Update) || state.Update.Method != v1alpha1.UpdateReload {
		s.pin(w.Template, running[w.Template])
	}
}

// noteTemplateChange notices when someone takes the workload back to an earlier template.
func (s *Step) noteTemplateChange() {
	w, state, u := s.Workload, &s.State, s.State.Update
	if state.Current == w.Template {
		return
	}
	_, known := state.Templates[w.Template]
	ours := active(u) && u.To.Template == w.Template
	state.Undone = ""
	switch {
	case ours && !known && !u.Rollback:
		state.Templates[w.Template] = cloneVersions(u.To.Versions)
	case !ours && known && state.Current != "":
		state.Undone = versionsDigest(w.Newest)
	}
	state.Current = w.Template
}

// pin gives a template the newest version of each config that would change none of its pods.
// Of the others it keeps the version that it has, or at first that its pods have.
func (s *Step) pin(template string, pods []*Pod) {
	w := s.Workload
	pinned, isPinned := s.State.Templates[template]
	// A pod that is missing for a moment may be the one that the newest version would change.
	if len(pods) == 0 || isPinned && len(w.Pods) < w.Replicas {
		return
	}
	versions := cloneVersions(w.Newest)
	for _, p := range pods {
		for _, cause := range p.Causes {
			switch {
			case cause.Edit && isPinned:
				cause.Config.set(versions, cause.Config.In(pinned))
			case cause.Edit:
				cause.Config.set(versions, cause.Had)
			}
		}
	}
	s.State.Templates[template] = versions
	if template == w.Template && maps.Equal(versions, w.Newest) {
		s.State.Undone = ""
	}
}

// cloneVersions never returns nil, which the API server would drop from a map.
func cloneVersions(versions v1alpha1.Versions) v1alpha1.Versions {
	clone := make(v1alpha1.Versions, len(versions))
	maps.Copy(clone, versions)
	return clone
}

func versionsDigest(versions v1alpha1.Versions) string {
	sorted := fmt.Append(nil, map[string]string(versions))
	return fmt.Sprintf("%.6x", sha256.Sum256(sorted))
}

// Pins returns the versions that a new pod must get, given its template and the token on that.
// It reports false if the template is not pinned.
func Pins(state *v1alpha1.WorkloadStateSpec, template, token string) (v1alpha1.Versions, bool) {
	pins, pinned := state.Templates[template]
	// A restart's first pod comes before the controller has seen the new template.
	if u := state.Update; !pinned && active(u) && u.To.Template == "" && u.To.Token == token {
		return u.To.Versions, true
	}
	return pins, pinned
}
