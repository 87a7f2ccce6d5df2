package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// location is where something was written: a key of a PodConfig, or a line of some text.
type location struct {
	config   podconfig.Key
	priority int32
	// file is the file's key under conf.
	file string
	// root is such as "conf.nova_conf", and keys such as ".default.debug".
	root, keys string
	line       int
	// warnOnly says that faults here do not refuse.
	warnOnly bool
}

func (p location) key(key string) location {
	p.keys += "." + escapeKey(key)
	return p
}

func (p location) index(i int) location {
	p.keys += "[" + strconv.Itoa(i) + "]"
	return p
}

func (p location) atLine(line int) location {
	p.line = line
	return p
}

func (p location) String() string {
	if p.line == 0 {
		return p.root + p.keys
	}
	return fmt.Sprintf("%s%s, line %d", p.root, p.keys, p.line)
}

// field returns the location of one of the file's settings.
func (r *rendering) field(name string) location {
	return location{config: r.file.config, root: "files." + escapeKey(r.file.file) + "." + name}
}

var keyEscaper = strings.NewReplacer(`\`, `\\`, `.`, `\.`, `,`, `\,`, `=`, `\=`, `[`, `\[`)

func escapeKey(key string) string {
	if !format.IsPrintable(key) {
		return strconv.Quote(key)
	}
	return keyEscaper.Replace(key)
}

// SetPath returns the path conf.<file>.<keys…> as Helm's --set takes it.
func SetPath(file string, keys ...string) string {
	at := location{root: "conf"}.key(file)
	for _, key := range keys {
		at = at.key(key)
	}
	return at.String()
}

// OptionPath returns the --set path of an option in an oslo file.
func OptionPath(file, section, option string) string {
	if section == schema.DefaultSection {
		section = "default"
	}
	return SetPath(file, section, option)
}
