package render

import (
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

func TestOnlyMutableOptionsCanBeReloaded(t *testing.T) {
	nova := realSchema(t, "nova")
	file := func(options string) Result {
		return mustRender(t, Input{Path: "/f", Format: v1alpha1.FormatOslo, Schema: nova, Layers: layers(options)})
	}
	earlier := file(`default: {debug: false, host: a}`).Content
	for options, want := range map[string]bool{
		`default: {debug: true, host: a}`: true,
		`default: {host: a}`:              true,
		`default: {debug: true, host: b}`: false,
		`default: {debug: false}`:         false,
		`{default: {host: a}, libvirt: {live_migration_completion_timeout: 5}}`: true,
		`{default: {host: a}, unknown: {debug: true}}`:                          false,
	} {
		result := file(options)
		if result.Reloadable(earlier, nova) != want || !result.Reloadable(earlier, nil) {
			t.Errorf("%s: want %t with the schema, and true without", options, want)
		}
	}
}
