package render

import "fmt"

// conflicts finds layers of equal priority that want different things for one key.
type conflicts struct {
	report *reporter
	latest map[string]assignment
}

// assignment is what a layer wants for a key.
type assignment struct {
	at    location
	value string
}

// record notes what a layer wants for the key id, and refuses it if a layer of the same priority wants
// something else. It reports whether the caller should apply the value: false if that priority already has.
func (c *conflicts) record(at location, id, value string) bool {
	earlier, found := c.latest[id]
	if !found || earlier.at.priority != at.priority {
		c.latest[id] = assignment{at, value}
		return true
	}
	if earlier.value != value {
		c.report.refuse(at, "%s", conflictMessage(earlier.at, at))
	}
	return false
}

func conflictMessage(earlier, at location) string {
	if earlier.config == at.config {
		return fmt.Sprintf("disagrees with %s, which means the same; keep one of them", earlier)
	}
	return fmt.Sprintf("PodConfigs %q and %q disagree on this at the same priority (%d); "+
		"give one of them a higher priority",
		earlier.config.Name, at.config.Name, at.priority)
}
