package format

import "github.com/inlay-k8s/inlay/internal/podconfig"

// Format is the syntax of one kind of file.
type Format interface {
	// Parse never fails. Content that is not of the format gives a Document that says so in Settings and Canonical.
	Parse(content []byte) Document
}

// Document is a parsed file. Each format's own type adds the methods that edit it.
type Document interface {
	// Bytes returns the file, with any edits.
	Bytes() []byte
	// Settings returns what the file sets, for a diff. It is nil if the file cannot be read as options.
	Settings() Settings
	// Canonical returns the file without its comments and layout. Two files have the same canonical
	// form only if the program reads them alike. It reports false for a file that it cannot vouch for.
	Canonical() (string, bool)
}

// Settings maps the name that a diff shows, such as "[api] port" or "server.port", to its setting.
type Settings map[string]Setting

// Setting is what a file gives to one option.
type Setting struct {
	// Keys are the parts of the name, as the file spells them: a section and an option, or the keys from the top
	// of a tree.
	Keys []string
	// Labels are the values by which the name tells a list's items apart, as the a of "jobs[name=a].every".
	Labels []string
	// Values has one item for each time that the file sets the option.
	Values []string
	// Printable says that the values are on one line, and quoted where they need it.
	Printable bool
	// Secret says that the setting came from a Secret.
	Secret bool
	// PublicName says that the name may be shown even so, as a config or a schema spells it out.
	PublicName bool
	// SecretLabel says that one of the Labels came from a Secret, though the value may not have.
	SecretLabel bool
	// Config is the config that gave the value. It is zero for the base's.
	Config podconfig.Key
	// LastWins says that only the last value counts.
	LastWins bool
	// Credential says that a schema marks the value as secret.
	Credential bool
}
