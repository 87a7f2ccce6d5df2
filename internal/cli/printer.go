package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// Style is a way to show text on a terminal.
type Style string

// The styles, as SGR parameters.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Printer writes for people. Whatever it formats is passed through Safe, and colour is used
// only on a terminal, and not if NO_COLOR is set.
type Printer struct {
	w        io.Writer
	terminal bool
	colour   bool
}

// NewPrinter returns a Printer that writes to w.
func NewPrinter(w io.Writer) *Printer {
	file, ok := w.(*os.File)
	terminal := ok && term.IsTerminal(int(file.Fd()))
	return &Printer{
		w:        w,
		terminal: terminal,
		colour:   terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	}
}

// Stdout returns the Printer for a command's results.
func Stdout(cmd *cobra.Command) *Printer { return NewPrinter(cmd.OutOrStdout()) }

// Stderr returns the Printer for a command's messages.
func Stderr(cmd *cobra.Command) *Printer { return NewPrinter(cmd.ErrOrStderr()) }

// Printf writes plain text.
func (p *Printer) Printf(format string, args ...any) { p.Styled(Plain, format, args...) }

// Styled writes text in a style.
func (p *Printer) Styled(style Style, format string, args ...any) {
	text := Safe(fmt.Sprintf(format, args...))
	if p.colour && style != Plain {
		body := strings.TrimRight(text, "\n")
		text = "\x1b[" + string(style) + "m" + body + "\x1b[0m" + text[len(body):]
	}
	fmt.Fprint(p.w, text)
}

// Line is one line of text, in a style.
type Line struct {
	Style Style
	Text  string
}

// Redraw writes lines in place of the last ones written. It reports false, and writes nothing, unless this is a
// terminal.
func (p *Printer) Redraw(last int, lines []Line) bool {
	const up, eraseBelow, noWrap, wrap = "\x1b[%dA", "\x1b[J", "\x1b[?7l", "\x1b[?7h"
	if !p.colour {
		return false
	}
	if last > 0 {
		fmt.Fprintf(p.w, up+eraseBelow, last)
	}
	fmt.Fprint(p.w, noWrap) // A line that wrapped would make the next redraw begin too low.
	for _, line := range lines {
		p.Styled(line.Style, "%s\n", strings.ReplaceAll(line.Text, "\n", " "))
	}
	fmt.Fprint(p.w, wrap)
	return true
}

// Warnf writes a line that starts with "warning: ".
func (p *Printer) Warnf(format string, args ...any) {
	p.Styled(Yellow, "warning:")
	p.Printf(" %s\n", fmt.Sprintf(format, args...))
}

// Error writes err after "error: ", with any further lines indented beneath the first.
func (p *Printer) Error(err error) {
	p.Styled(Red, "error:")
	p.Printf(" %s\n", strings.ReplaceAll(strings.TrimRight(err.Error(), "\n"), "\n", "\n       "))
}

// Diff writes lines coloured by their first mark after any indent: + green, - red, ~ yellow and @ cyan.
func (p *Printer) Diff(text string) {
	styles := map[rune]Style{'+': Green, '-': Red, '~': Yellow, '@': Cyan}
	for line := range strings.Lines(text) {
		mark, _ := utf8.DecodeRuneInString(strings.TrimLeft(line, " "))
		p.Styled(styles[mark], "%s\n", strings.TrimSuffix(line, "\n"))
	}
}

// Data writes a result that another program may read: byte for byte, except on a terminal, where it is made safe.
func (p *Printer) Data(data []byte) error {
	if p.terminal {
		data = []byte(Safe(string(data)))
	}
	_, err := p.w.Write(data)
	return err
}

// JSON writes v as indented JSON, with map keys sorted.
func (p *Printer) JSON(v any) error {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return p.Data(append(data, '\n'))
}

// Safe escapes what could move a terminal's cursor or reorder its text: control characters other than
// newline and tab, bidirectional overrides, and bytes that are not UTF-8. Text in any script is left alone.
func Safe(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		control := unicode.IsControl(r) && r != '\n' && r != '\t'
		reorders := r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
		if control || reorders || r == utf8.RuneError && size == 1 {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}
