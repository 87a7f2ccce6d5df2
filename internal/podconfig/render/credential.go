package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// This file decides which of a base's values are shown to a user who may read the Secret that holds it.

var (
	// passwordName may hold a number, and credentialName only text: token_ttl is no secret.
	passwordName   = regexp.MustCompile(`(?i)(pass(word|wd|phrase)?|pwd|pin|secret|token|key)$`)
	credentialName = regexp.MustCompile(
		`(?i)passw|pwd|secret|token|cred|private|salt|hook|dsn|cookie|licen[cs]e|key(s|ring)$|auth(orization)?$`)
	credentialGroup = regexp.MustCompile(`(?i)(secret|password|credential|header)s?$|(token|key|user)s$`)
	// credentialText is a URL with a user or a query, a private key, an assignment of a password, or a long code.
	credentialText = regexp.MustCompile(
		`(?i):\S*@|://\S*\?|private key|bearer |(pass\w*|pwd|secret|token|key)"?\s*[=:]|\d[a-z\d]{15}|[a-z\d]{15}\d`)
	switchValue = regexp.MustCompile(`(?i)^(true|false|yes|no|on|off)$`)
)

// mayBeCredential errs on the side of yes. Schemas miss real passwords, and most files have no schema.
func mayBeCredential(s format.Setting) bool {
	value := strings.Join(s.Values, " ")
	if s.Credential || len(s.Keys) == 0 || switchValue.MatchString(value) {
		return s.Credential
	}
	groups, name := s.Keys[:len(s.Keys)-1], s.Keys[len(s.Keys)-1]
	return passwordName.MatchString(name) ||
		credentialName.MatchString(name) && !plainNumber.MatchString(value) ||
		slices.ContainsFunc(groups, credentialGroup.MatchString) ||
		credentialText.MatchString(value)
}

// withPublicBase returns the file as it would be if its base were not in a Secret.
func (r Result) withPublicBase() Result {
	switch {
	case r.input == nil:
		r.public = true
	case r.input.BaseSecret:
		in := *r.input
		in.BaseSecret = false
		return File(in)
	}
	return r
}
