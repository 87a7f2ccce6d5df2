package format

import "strings"

// Bytes implements Document.
func (f *File) Bytes() []byte {
	w := lineWriter{file: f, valueIndent: noValue}
	for _, b := range f.Blocks {
		w.write(b.Comments...)
		if b.Header != "" {
			w.writeStatement(b.Header)
			w.valueIndent = noValue
		}
		for _, e := range b.Entries {
			w.write(e.Comments...)
			if len(e.Lines) > 0 {
				w.writeStatement(e.Lines[0])
				w.write(e.Lines[1:]...)
				w.open = e.open
			}
		}
	}
	w.write(f.Comments...)
	return w.out
}

const noValue = -1

// lineWriter keeps lines that an edit has made neighbours from running together.
type lineWriter struct {
	file *File
	out  []byte
	// valueIndent is the indent of the last key in this section, or noValue.
	valueIndent int
	// open says that the last value would swallow the next line.
	open bool
}

func (w *lineWriter) write(lines ...string) {
	for _, line := range lines {
		if len(w.out) > 0 && !w.atLineStart() {
			w.out = append(w.out, w.file.lineEnd...)
		}
		if w.open {
			w.out = append(w.out, w.file.lineEnd...)
			w.open = false
		}
		w.out = append(w.out, line...)
	}
}

func (w *lineWriter) atLineStart() bool {
	last := w.out[len(w.out)-1]
	return last == '\n' || last == '\r' && w.file.Dialect.loneCR
}

// writeStatement writes a key's or header's line. It takes the indent off one that configparser
// would otherwise read as more of the value above.
func (w *lineWriter) writeStatement(line string) {
	x := w.file.Dialect
	if x.Indented && !x.flushLeft && w.valueIndent != noValue && indentWidth(line) > w.valueIndent {
		line = strings.TrimLeftFunc(line, IsSpace)
	}
	w.valueIndent = indentWidth(line)
	w.write(line)
}
