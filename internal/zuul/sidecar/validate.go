package sidecar

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// maxSpecSize keeps the spec within Linux's limit of 128 KiB on one environment variable.
const maxSpecSize = 120 << 10

// scpLike matches git's short form of an SSH address, [user@]host:path.
var scpLike = regexp.MustCompile(`^([^@/:\s]+@)?[^@/:\s]+:[^@\s]+$`)

// Validate returns what is wrong with cfg, whichever pods it selects.
func Validate(cfg *v1alpha1.ZuulTenantConfig) field.ErrorList {
	spec, at := cfg.Spec.WithDefaults(), field.NewPath("spec")
	var errs field.ErrorList
	if len(cfg.Name) > validation.LabelValueMaxLength {
		errs = append(errs, field.TooLong(field.NewPath("metadata", "name"), cfg.Name, validation.LabelValueMaxLength))
	}
	if len(spec.Selector.MatchLabels)+len(spec.Selector.MatchExpressions) == 0 {
		errs = append(errs,
			field.Required(at.Child("selector"), "an empty selector would take every pod for a scheduler"))
	}
	var strict metavalidation.LabelSelectorValidationOptions
	errs = append(errs, metavalidation.ValidateLabelSelector(&spec.Selector, strict, at.Child("selector"))...)
	errs = append(errs, validatePath(at.Child("path"), spec.Path)...)
	errs = append(errs, validatePath(at.Child("socket"), spec.Socket)...)
	if spec.Socket == spec.Path {
		errs = append(errs, field.Invalid(at.Child("socket"), spec.Socket, "must differ from spec.path"))
	}
	kinds := []v1alpha1.Reconfigure{v1alpha1.ReconfigureSmart, v1alpha1.ReconfigureFull}
	if !slices.Contains(kinds, spec.Reconfigure) {
		errs = append(errs, field.NotSupported(at.Child("reconfigure"), spec.Reconfigure, kinds))
	}
	errs = append(errs, validateGitURL(at.Child("git", "url"), spec.Git.URL)...)
	errs = append(errs, validateSecretRef(at.Child("git", "secretRef"), spec.Git.SecretRef)...)
	errs = append(errs, validateWebURL(at.Child("gatewayURL"), spec.GatewayURL)...)
	errs = append(errs, validateWebURL(at.Child("webURL"), spec.WebURL)...)
	errs = append(errs, validateSecretRef(at.Child("webSecretRef"), spec.WebSecretRef)...)
	data, err := json.Marshal(spec)
	if err != nil {
		errs = append(errs, field.Invalid(at.Child("extraTenants"), field.OmitValueType{}, err.Error()))
	} else if len(data) > maxSpecSize {
		errs = append(errs,
			field.Invalid(at.Child("extraTenants"), field.OmitValueType{},
				"the spec is over 120 KiB; move these tenants into the repository"))
	}
	return errs
}

func validatePath(at *field.Path, p string) field.ErrorList {
	if !path.IsAbs(p) || path.Clean(p) != p || path.Dir(p) == "/" || strings.ContainsRune(p, 0) {
		const detail = "must be the absolute path of a file in a directory, with no . or .. in it"
		return field.ErrorList{field.Invalid(at, p, detail)}
	}
	return nil
}

// validateGitURL never repeats the address, which may hold a password.
func validateGitURL(at *field.Path, address string) field.ErrorList {
	if !strings.Contains(address, "://") && scpLike.MatchString(address) {
		return nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" && u.Scheme != "ssh" {
		const detail = "must be https://host/path, ssh://user@host/path or user@host:path"
		return field.ErrorList{field.Invalid(at, field.OmitValueType{}, detail)}
	}
	// Over HTTP a token often stands in the place of the user name.
	_, hasPassword := u.User.Password()
	if hasPassword || u.User != nil && u.Scheme != "ssh" {
		const detail = "must not hold credentials; put them in the Secret that spec.git.secretRef names"
		return field.ErrorList{field.Forbidden(at, detail)}
	}
	return nil
}

func validateWebURL(at *field.Path, address string) field.ErrorList {
	if address == "" {
		return nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || u.User != nil {
		const detail = "must be an http:// or https:// address without credentials"
		return field.ErrorList{field.Invalid(at, field.OmitValueType{}, detail)}
	}
	return nil
}

func validateSecretRef(at *field.Path, ref *corev1.LocalObjectReference) field.ErrorList {
	if ref != nil && len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
		return field.ErrorList{field.Invalid(at.Child("name"), ref.Name, "must be the name of a Secret")}
	}
	return nil
}
