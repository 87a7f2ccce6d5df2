package plan

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/text"
)

func (c *Config) validate() {
	c.refuseFields(metav1validation.ValidateLabels(c.Spec.NodeSelector, field.NewPath("nodeSelector")))

	files := slices.Sorted(maps.Keys(c.Spec.Files))
	for _, name := range slices.Sorted(maps.Keys(c.Spec.Conf)) {
		raw := c.Spec.Conf[name].Raw
		if slices.Contains(files, name) || len(raw) == 0 || string(raw) == "null" {
			continue
		}
		fix := fmt.Sprintf("add files.%s.path", name)
		if nearest, ok := text.Nearest(name, files); ok {
			fix = fmt.Sprintf("did you mean %q?", nearest)
		}
		c.Findings.Refuse(c.Key, render.SetPath(name), "no entry under files says where this file goes; "+fix)
	}

	for _, l := range c.layers {
		c.validatePath(l.field("path"), l.spec.Path)
		base := l.spec.Base
		if base != nil && countTrue(base.SecretKeyRef != nil, base.ConfigMapKeyRef != nil, base.Empty) != 1 {
			c.Findings.Refuse(c.Key, l.field("base"), "set exactly one of secretKeyRef, configMapKeyRef and empty")
		}
		reload := l.spec.Reload
		if reload != nil && reload.HTTPPost != nil && reload.Signal != "" {
			c.Findings.Refuse(c.Key, l.field("reload"), "set at most one of httpPost and signal")
		}
	}
	for _, m := range c.mounts {
		c.validatePath(m.field()+".mountPath", strings.TrimSuffix(m.spec.MountPath, "/"))
		if m.spec.Volume == (corev1.VolumeSource{}) {
			c.Findings.Refuse(c.Key, m.field()+".volume",
				"names no source; give one such as configMap, secret or emptyDir")
		}
	}
}

func (c *Config) refuseFields(errs field.ErrorList) {
	for _, err := range errs {
		c.Findings.Refuse(c.Key, err.Field, err.ErrorBody())
	}
}

func (c *Config) validatePath(field, name string) {
	switch {
	case !path.IsAbs(name) || name == "/":
		c.Findings.Refuse(c.Key, field, fmt.Sprintf("%q is not an absolute path below /", name))
	case path.Clean(name) != name:
		c.Findings.Refuse(c.Key, field, fmt.Sprintf("%q is not in its simplest form; write %q", name, path.Clean(name)))
	case strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }):
		c.Findings.Refuse(c.Key, field, fmt.Sprintf("%q holds a control character", name))
	}
}

// Check returns the config's findings under the given options.
func (c *Config) Check(options *Options) podconfig.Findings {
	findings := slices.Clip(c.Findings)
	for _, m := range c.mounts {
		if m.spec.Volume.HostPath != nil && !options.AllowHostPath {
			findings.Refuse(c.Key, m.field()+".volume.hostPath",
				"host paths are off; an administrator can allow them with the chart's allowHostPath setting")
		}
	}
	return findings
}

func countTrue(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

// parseMode takes what Helm makes of 0440: the number 288 from a values file, and "0440" from --set.
func parseMode(mode intstr.IntOrString) (int32, error) {
	if mode.Type == intstr.String {
		bits, err := strconv.ParseUint(strings.TrimPrefix(mode.StrVal, "0o"), 8, 9)
		if err != nil {
			return 0, fmt.Errorf(`%q is not a mode from "0000" to "0777"`, mode.StrVal)
		}
		return int32(bits), nil
	}
	bits := mode.IntVal
	// The decimal numbers 400, 440 and 444 are 0620, 0670 and 0674, which nobody means.
	_, err := strconv.ParseUint(mode.String(), 8, 9)
	if err == nil && (bits > 0o777 || bits == 400 || bits == 440 || bits == 444) {
		return 0, fmt.Errorf(`%d is a decimal number; write "0%d"`, bits, bits)
	}
	if bits < 0 || bits > 0o777 {
		return 0, errors.New(`a mode is from "0000" to "0777"`)
	}
	return bits, nil
}
