package explain

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// Widths of the tables' free-text columns.
const (
	defaultWidth = 24
	helpWidth    = 70
)

// String gives a table, or a full description of options that were asked for by name.
func (a Answer) String() string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	switch {
	case a.detailed:
		for i, option := range a.Options {
			if i > 0 {
				fmt.Fprintln(w)
			}
			option.describe(w, a.schema)
		}
	case a.Sections != nil:
		fmt.Fprintln(w, "SECTION\tOPTIONS\tHELP")
		for _, s := range a.Sections {
			fmt.Fprintf(w, "%s\t%d\t%s\n", s.Name, s.Options, clip(s.Help, helpWidth))
		}
	default:
		fmt.Fprintln(w, "PATH\tTYPE\tDEFAULT\tHELP")
		for _, o := range a.Options {
			help := o.Help
			if o.Deprecated {
				help = "(deprecated) " + help
			}
			value := clip(defaultText(o.Option), defaultWidth)
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", o.Path, o.Type, value, clip(help, helpWidth))
		}
	}
	w.Flush()
	return trimLines(out.String())
}

// trimLines drops the padding that an empty last column leaves.
func trimLines(table string) string {
	var trimmed strings.Builder
	for line := range strings.Lines(table) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

func (o Option) describe(w io.Writer, in *schema.Schema) {
	row := func(label, text string) {
		if text != "" {
			fmt.Fprintf(w, "%s\t%s\n", label, oneLine(text))
		}
	}
	row("OPTION:", in.OptionName(schema.Key{Section: o.Section, Name: o.Name}))
	row("TYPE:", string(o.Type))
	row("DEFAULT:", defaultText(o.Option))
	row("MINIMUM:", o.Min)
	row("MAXIMUM:", o.Max)
	for _, choice := range o.Choices {
		row("CHOICE:", strings.TrimSuffix(fmt.Sprintf("%q: %s", choice.Value, choice.Help), ": "))
	}
	for _, old := range o.OldNames {
		row("OLD NAME:", old.String())
	}
	if o.Deprecated {
		since := ""
		if o.DeprecatedSince != "" {
			since = " since " + o.DeprecatedSince
		}
		row("DEPRECATED:", "due for removal"+since+". "+o.DeprecatedReason)
	}
	if o.Secret {
		row("SECRET:", "yes; take the value from a Secret, with secretKeyRef")
	}
	row("MUTABLE:", o.mutability(in))
	row("SET WITH:", "--set "+shellWord(o.Path+"=VALUE"))
	help := strings.TrimSpace(o.Help)
	if help != "" {
		fmt.Fprintf(w, "\n%s\n", help)
	}
}

func (o Option) mutability(in *schema.Schema) string {
	switch {
	case in.IsJSON():
		return ""
	case o.Mutable:
		return "yes; the service reads it again on SIGHUP, with no restart"
	case in.KnowsMutable():
		return "no; a change needs a restart"
	}
	return "not known, as this schema marks no option; if it was imported by an earlier release, import it again"
}

func defaultText(o *schema.Option) string {
	switch text := strings.Join(o.Default, ", "); {
	case len(o.Default) == 0:
		return "(none)"
	case text == "":
		return `""`
	default:
		return text
	}
}

// shellWord quotes a path whose escapes a shell would otherwise eat.
func shellWord(text string) string {
	if strings.Contains(text, `\`) {
		return "'" + text + "'"
	}
	return text
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// clip gives the first paragraph on one line of at most width characters.
func clip(text string, width int) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(text), "\n\n")
	text = oneLine(paragraph)
	if utf8.RuneCountInString(text) > width {
		return string([]rune(text)[:width-1]) + "…"
	}
	return text
}
