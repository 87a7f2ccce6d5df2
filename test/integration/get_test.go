package integration

import (
	"strings"
	"testing"
)

func TestGetReadsWhatARunningPodHas(tt *testing.T) {
	t := newTerminal(tt)
	t.apply("nova/configschema.yaml", "nova/workload.yaml", "nova/inputs.yaml", "nova/podconfig.yaml")
	pod := t.startPod("nova-api").Name
	check := func(query string, want ...string) {
		t.Helper()
		got := strings.Join(strings.Fields(t.inlay(0, "", "get "+pod+" "+query)), " ")
		for _, part := range want {
			if !strings.Contains(got, part) {
				t.Errorf("get %s: no %q in: %s", query, part, got)
			}
		}
	}
	check("", `[DEFAULT] debug PodConfig "nova", version 1`, "[DEFAULT] state_path base in Secret/nova-etc /var/lib/nova")
	check("api_database.connection", "(hidden)")
	check("api_database.connection --show-secrets", "mysql+pymysql://")
	check("libvirt.virt_type", "virt_type default kvm")

	// The pod keeps what it got, when the config changes and when the base does.
	edited := strings.Replace(t.example("nova/podconfig.yaml"), "osapi_compute_workers: 4", "osapi_compute_workers: 5", 1)
	t.must(cluster.Apply(t.Context(), t.namespace, edited))
	check("osapi_compute_workers", `PodConfig "nova", version 1 4`)
	changed := strings.Replace(t.example("nova/workload.yaml"), "/var/lib/nova", "/srv/nova", 1)
	t.must(cluster.Apply(t.Context(), t.namespace, changed))
	check("default --show-secrets", "state_path an input that has changed since /var/lib/nova", `debug PodConfig "nova"`)

	if got := t.inlay(1, "", "get absent"); !strings.Contains(got, `has no pod "absent"`) {
		t.Error(got)
	}
	if got := t.inlay(0, "", "schema diff nova-example schema/nova.json"); got != "Changes: 0. New options: 0.\n" {
		t.Error(got)
	}
}
