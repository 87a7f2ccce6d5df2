package main

import (
	"os"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/internal/cli"
)

func TestDemo(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	var out strings.Builder
	if err := run(t.Context(), cli.NewPrinter(&out)); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	rest := out.String()
	for _, want := range []string{
		"/etc/nova/nova.conf  from Secret inlay-nova-conf-",
		"debug = true",
		"connection = mysql+pymysql://nova:p%40ss%2Fword@mariadb/nova_api",
		"Deployment/nova-api in default (1 pod) would restart",
		"osapi_compute_workers: 4 -> 8",
		"conf.nova_conf.default.debug",
		"99999",
		"/kratix/output/static/dependencies.yaml",
		"- tenant:",
		"web/frontend",
		"Stopped the servers",
	} {
		var found bool
		_, rest, found = strings.Cut(rest, want)
		if !found {
			t.Fatalf("the output lacks %q at its place:\n%s", want, &out)
		}
	}
	if left, err := os.ReadDir(scratch); len(left) > 0 || err != nil {
		t.Errorf("the demo left %v behind (%v)", left, err)
	}
}
