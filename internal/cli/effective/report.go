package effective

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/text"
)

// Query says which values to list.
type Query struct {
	// Container is the first that gets the file, if it is empty.
	Container string
	// File is a key under conf, or a path. If it is empty, every file is listed.
	File string
	// Option is SECTION.OPTION, a dotted path, the start of either, or an option's name alone.
	Option string
	// Defaults adds the options that nothing sets. A query for an Option always has them.
	Defaults bool
	// ShowSecrets hides nothing.
	ShowSecrets bool
}

// Report is the answer to a Query.
type Report struct {
	Container      string           `json:"container"`
	Configurations []*Configuration `json:"configurations"`
}

// Value is an option's effective value. An option that repeats has one for each file that adds to it.
type Value struct {
	Option string `json:"option"`
	// Values has an item for each time that the option is set. It is empty if the value is hidden, or there is none.
	Values []string `json:"values,omitempty"`
	Hidden bool     `json:"hidden,omitzero"`
	From   Origin   `json:"from"`
	// Beats are the sources that set the option too, and lose.
	Beats []Origin `json:"beats,omitempty"`

	text string
}

// Get answers a query.
func (p *Pod) Get(q Query) (*Report, error) {
	container, files, err := p.choose(q)
	if err != nil {
		return nil, err
	}
	configurations, err := p.read(container, files)
	if err != nil {
		return nil, err
	}
	report := &Report{Container: container}
	var names, notes []string
	for _, c := range configurations {
		known, found := c.list(q)
		names, notes = append(names, known...), append(notes, c.Notes...)
		if found || q.Option == "" {
			report.Configurations = append(report.Configurations, c)
		}
	}
	if len(report.Configurations) == 0 {
		message := fmt.Sprintf("no file of container %s sets %q, and no schema has it%s",
			container, q.Option, text.Hint(q.Option, names))
		return nil, errors.New(strings.Join(append([]string{message}, notes...), "\n"))
	}
	return report, nil
}

// list sets Values. It returns the names that it may offer instead, and whether any option matches.
func (c *Configuration) list(q Query) (names []string, found bool) {
	settings := c.effective()
	if q.Defaults || q.Option != "" {
		settings = append(settings, c.defaults(settings)...)
	}
	unlisted := 0
	for _, s := range settings {
		public := c.isPublic(s)
		if public {
			names = append(names, dottedName(s))
		}
		exact, within := matches(s, q.Option)
		switch {
		case !exact && !within:
		case public || exact || q.ShowSecrets:
			c.Values = append(c.Values, newValue(s, q.ShowSecrets))
		default:
			unlisted++
		}
	}
	if unlisted > 0 {
		c.note("not listed: %d that only a Secret names; ask for one by name, or use --show-secrets", unlisted)
	}
	return names, len(c.Values)+unlisted > 0
}

// isPublic reports whether a setting may be listed unasked. Text in a Secret may be a name as well as a value.
func (c *Configuration) isPublic(s Setting) bool {
	inline := s.Origin.Kind == FromConfig && !s.Secret
	inSchema := c.option(s.Key()) != nil && !s.SecretLabel
	return inline || inSchema || render.HasPublicName(s.Setting)
}

func dottedName(s Setting) string { return strings.TrimPrefix(strings.Join(s.Keys, "."), ".") }

// matches reports whether a query names a setting, or something that holds it.
func matches(s Setting, query string) (exact, within bool) {
	query = strings.ToLower(strings.ReplaceAll(query, `\.`, "."))
	names := []string{strings.ToLower(dottedName(s)), strings.ToLower(s.Name)}
	holds := func(name string) bool {
		return strings.HasPrefix(name, query+".") || strings.HasPrefix(name, query+"[")
	}
	exact = query != "" && (slices.Contains(names, query) || strings.EqualFold(s.Key().Name, query))
	return exact, query == "" || slices.ContainsFunc(names, holds)
}

func newValue(s Setting, showSecrets bool) Value {
	v := Value{Option: s.Name, From: s.Origin, Beats: s.Beats}
	switch {
	case len(s.Values) == 0:
		v.text = "(none)"
	case s.Sensitive() && s.Origin.Kind != FromDefault && !showSecrets:
		v.Hidden, v.text = true, "(hidden)"
	default:
		v.Values, v.text = s.Values, s.Text()
	}
	return v
}

// String gives a table for each configuration. The values come last, since some are long.
func (r *Report) String() string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for i, c := range r.Configurations {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintf(w, "==> %s in %s <==\n", strings.Join(c.Paths, ", then "), r.Container)
		if len(c.Values) > 0 {
			fmt.Fprintln(w, "OPTION\tFROM\tVALUE")
		}
		for _, v := range c.Values {
			fmt.Fprintf(w, "%s\t%s\t%s\n", v.Option, v.origins(), v.text)
		}
		for _, note := range c.Notes {
			fmt.Fprintf(w, "(%s)\n", note)
		}
	}
	w.Flush()
	return out.String()
}

// origins names the source, and any config that it beats.
func (v Value) origins() string {
	origins := []string{v.From.String()}
	for _, loser := range v.Beats {
		if loser.Kind == FromConfig {
			origins = append(origins, loser.Config.String())
		}
	}
	return strings.Join(origins, ", over ")
}
