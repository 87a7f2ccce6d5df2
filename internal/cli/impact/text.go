package impact

import (
	"fmt"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

var marks = map[render.ChangeKind]string{render.Added: "+", render.Changed: "~", render.Removed: "-"}

// String gives each workload with its changes, as lines marked +, - or ~, and then a count.
func (r *Report) String() string {
	var out strings.Builder
	for _, unseen := range r.Unseen {
		fmt.Fprintf(&out, "This leaves out %s.\n", unseen)
	}
	switch {
	case len(r.Workloads) > 0:
	case len(r.Unseen) > 0:
		return out.String() + "No other change was found.\n"
	default:
		return "Nothing would change for any running pod.\n"
	}
	changed, restarted := map[string]bool{}, map[string]bool{}
	for _, w := range r.Workloads {
		name, verdict := fmt.Sprintf("%s/%s in %s", w.Kind, w.Name, w.Namespace), "would not restart: "+w.Reason
		changed[name] = true
		if w.Restarts {
			restarted[name], verdict = true, "would restart"
		}
		if w.Reloads {
			verdict = "would reload, with no restart"
		}
		if w.Replaced > r.podsOf(w) {
			verdict += fmt.Sprintf(", with all %d of its pods", w.Replaced)
		}
		fmt.Fprintf(&out, "%s (%s) %s\n", name, count(w.Pods, "pod"), verdict)
		if len(w.Changes) == 0 {
			out.WriteString("  ~ earlier changes that onChange: None or a pause held back\n")
		}
		for _, change := range w.Changes {
			where := ""
			if len(change.Containers) > 0 {
				where = " in " + strings.Join(change.Containers, ", ")
			}
			fmt.Fprintf(&out, "  %s %s %s%s\n", marks[change.How], change.Kind, change.Name, where)
			if change.AtStart {
				out.WriteString("      (made from the container's own file when the pod starts; " +
					"inlay render --base shows the result)\n")
			}
			for _, option := range change.Options {
				fmt.Fprintf(&out, "      %s\n", option)
			}
		}
		out.WriteString("\n")
	}
	fmt.Fprintf(&out, "%s would change, and %d would restart.\n", count(len(changed), "workload"), len(restarted))
	return out.String()
}

// podsOf counts the pods of a workload that would change.
func (r *Report) podsOf(w *Workload) int {
	pods := 0
	for _, other := range r.Workloads {
		if other.Namespace == w.Namespace && other.Kind == w.Kind && other.Name == w.Name {
			pods += other.Pods
		}
	}
	return pods
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
