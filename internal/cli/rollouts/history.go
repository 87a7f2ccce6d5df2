package rollouts

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/text"
)

// History is a config's versions, oldest first.
type History []Version

// Version is one spec of a config, or its deletion.
type Version struct {
	Number  int64     `json:"number"`
	Created time.Time `json:"created,omitzero"`
	// Outcome is Applied, CheckFailed, RolledBack, Halted, Superseded or Pending.
	Outcome string `json:"outcome"`
	// Message names the pod that failed, and the cause.
	Message string `json:"message,omitzero"`
	// Newest is true for the version that new workloads get.
	Newest bool `json:"newest,omitzero"`
	// Changes are the fields that differ from the version before.
	Changes []string `json:"changes"`
}

// History returns the config's versions.
func (t *Target) History(ctx context.Context) (History, error) {
	h, err := t.history(ctx)
	if err != nil {
		return nil, err
	}
	var history History
	var previous *inputs.Version
	for _, v := range h.Versions {
		version := Version{Number: v.Number, Created: v.CreationTimestamp.UTC(), Newest: v == h.Newest()}
		version.Outcome, version.Message = outcomeOf(v, v == h.Latest())
		switch {
		case v.Spec == nil:
			version.Changes = []string{"deleted"}
		case previous == nil && v.Number > 1:
			version.Changes = []string{"the oldest version that is kept"}
		case previous == nil || previous.Spec == nil:
			version.Changes = []string{"created"}
		default:
			version.Changes = specChanges(previous, v)
		}
		history, previous = append(history, version), v
	}
	return history, nil
}

func outcomeOf(v *inputs.Version, latest bool) (outcome, message string) {
	switch {
	case v.Outcome != nil:
		return v.Outcome.Reason, v.Outcome.Message
	case latest:
		return "Pending", ""
	}
	return "Superseded", ""
}

// specChanges lists the fields that differ, each by its --set path.
func specChanges(before, after *inputs.Version) []string {
	const maxValue = 60
	old, wanted := fieldsOf(before), fieldsOf(after)
	paths := slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(wanted)))
	slices.Sort(paths)
	var changes []string
	for _, path := range slices.Compact(paths) {
		from, to := text.Clip(old[path], maxValue), text.Clip(wanted[path], maxValue)
		switch {
		case old[path] == wanted[path]:
		case from == "":
			changes = append(changes, fmt.Sprintf("+ %s: %s", path, to))
		case to == "":
			changes = append(changes, fmt.Sprintf("- %s: %s", path, from))
		default:
			changes = append(changes, fmt.Sprintf("~ %s: %s -> %s", path, from, to))
		}
	}
	return changes
}

// fieldsOf returns the JSON of each scalar in a version's spec, by its path.
func fieldsOf(v *inputs.Version) map[string]string {
	fields := map[string]string{}
	var walk func(path string, value json.RawMessage)
	walk = func(path string, value json.RawMessage) {
		var members map[string]json.RawMessage
		var items []json.RawMessage
		_, _ = json.Unmarshal(value, &members), json.Unmarshal(value, &items) // One fits at most.
		if len(members)+len(items) == 0 {
			fields[strings.TrimPrefix(path, ".")] = string(value)
		}
		for name, member := range members {
			walk(path+"."+name, member)
		}
		for i, item := range items {
			walk(fmt.Sprintf("%s[%d]", path, i), item)
		}
	}
	spec := v1alpha1.ClusterPodConfigSpec{NamespaceSelector: v.NamespaceSelector, PodConfigSpec: *v.Spec}
	whole, _ := json.Marshal(&spec) // It was decoded from JSON.
	walk("", whole)
	delete(fields, "")
	return fields
}

// Print gives a line for each version, and one for each of its changes.
func (h History) Print(out *cli.Printer) {
	out.Printf("%-9s %-22s %s\n", "VERSION", "CREATED", "OUTCOME")
	for _, v := range h {
		created, mark := "just now", ""
		if !v.Created.IsZero() {
			created = v.Created.Format(time.RFC3339)
		}
		if v.Newest {
			mark = " (new workloads get this)"
		}
		out.Printf("%-9d %-22s %s%s\n", v.Number, created, v.Outcome, mark)
		for _, change := range v.Changes {
			out.Printf("    %s\n", change)
		}
		if v.Message != "" {
			out.Styled(cli.Red, "    %s\n", v.Message)
		}
	}
}
