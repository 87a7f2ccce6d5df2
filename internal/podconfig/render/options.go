package render

import (
	"maps"
	"slices"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// Option is one of a file's settings, for a user who may read the file.
type Option struct {
	// Name is as in a Change.
	Name string
	format.Setting
	// Referenced says that the value came through a secretKeyRef or configMapKeyRef.
	Referenced bool
}

// Options lists what the file sets, by name. It reports false if the file is not made of options.
func (r Result) Options() ([]Option, bool) {
	settings, readable := r.settingsAs(r.Format), r.withPublicBase().settingsAs(r.Format)
	var options []Option
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		referenced := readable[name].Secret || readable[name].SecretLabel
		options = append(options, Option{Name: name, Setting: settings[name], Referenced: referenced})
	}
	return options, settings != nil
}

// Sensitive reports whether the value should be shown only on request.
func (o Option) Sensitive() bool { return o.Referenced || mayBeCredential(o.Setting) }

// Text gives the value on one line, as a Change does, whether or not it is secret.
func (o Option) Text() string { return joinValues(o.Setting) }
