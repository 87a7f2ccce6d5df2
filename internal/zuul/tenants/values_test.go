package tenants

import "testing"

func TestLoneValuesAreWrittenAsLists(t *testing.T) {
	file := tenantWith("allowed-labels: ^ubuntu, disallowed-labels: big, allowed-triggers: g, allowed-reporters: g")
	expectText(t, brief(t, repoOf("zuul/main.yaml", file), Options{}),
		"{tenant: {name: t, allowed-labels: ['^ubuntu'], disallowed-labels: [big], allowed-triggers: [g], "+
			"allowed-reporters: [g]}}")
}
