package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestImportedFilesRenderBack(t *testing.T) {
	imported := runOffline(t, "", `import --name nova -n openstack -l application=nova
		--dir /etc/nova @import/nova.conf --schema nova_conf=nova-example`).ok(t)
	if strings.Contains(imported, "nova:example@") {
		t.Errorf("the password is in plain sight:\n%s", imported)
	}
	got := activeLines(runOffline(t, imported, "render -f - -f @nova/configschema.yaml --file /etc/nova/nova.conf").ok(t))
	got = slices.DeleteFunc(got, func(line string) bool { return line == "[libvirt]" || line == "[pci]" })
	if diff := cmp.Diff(activeLines(readExample(t, "import/nova.conf")), got); diff != "" {
		t.Error(diff)
	}
}

func TestImportedValuesLieOnTheChartsFile(t *testing.T) {
	imported := runOffline(t, "",
		"import --name nova -l application=nova --values @import/values.yaml nova=/etc/nova/nova.conf -o json").ok(t)
	got := activeLines(runOffline(t, imported, "render -f - -f @nova/workload.yaml --for nova-api --file nova_conf").ok(t))
	want := []string{
		"[DEFAULT]", "state_path = /var/lib/nova", "osapi_compute_workers = 8", "[api_database]", "max_retries = -1",
		"[pci]", `alias = {"name": "t4", "vendor_id": "10de", "product_id": "1eb8"}`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
