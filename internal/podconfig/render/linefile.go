package render

import (
	"iter"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// lineFile is a line-based file that knows where each of its entries was written.
type lineFile struct {
	doc  *format.File
	base source
	// added has the entries that a layer gave. All others are the base's.
	added map[*format.Entry]*entry
}

// entry is an option of a lineFile, with its origin.
type entry struct {
	*format.Entry
	at location
	// secretLabel is what messages call the value if it must not be shown.
	secretLabel string
	// misc and edited say that it came of misc lines, or of an editList.
	misc, edited bool
}

func (e *entry) target() target { return target{at: e.at, section: e.ID.Section, key: e.Key} }

func parseLineFile(x *format.Dialect, base source) lineFile {
	return lineFile{doc: x.ParseFile(base.content), base: base, added: map[*format.Entry]*entry{}}
}

func (f lineFile) id(section, key string) format.Key { return f.doc.Dialect.ID(section, key) }

func (f lineFile) withOrigin(e *format.Entry) *entry {
	if added, found := f.added[e]; found {
		return added
	}
	return &entry{Entry: e, at: f.base.at.atLine(e.Line), secretLabel: f.base.secretLabel}
}

// last returns the last entry of an option, or nil.
func (f lineFile) last(id format.Key) *entry {
	e := f.doc.Last(id)
	if e == nil {
		return nil
	}
	return f.withOrigin(e)
}

// entries yields the options, in the order of the file.
func (f lineFile) entries() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for e := range f.doc.Options() {
			if !yield(f.withOrigin(e)) {
				return
			}
		}
	}
}

// read divides each of an entry's values into literal segments and references.
func (f lineFile) read(e *entry) []textValue {
	values := make([]textValue, len(e.Values))
	for i, value := range e.Values {
		values[i] = textValue{f.doc.Dialect.References(e.ID).Read(value), e.secretLabel}
	}
	return values
}

// Bytes implements format.Document.
func (f lineFile) Bytes() []byte { return f.doc.Bytes() }

// Canonical implements format.Document.
func (f lineFile) Canonical() (string, bool) { return f.doc.Canonical() }

// Settings implements format.Document.
func (f lineFile) Settings() format.Settings {
	return f.doc.AnnotatedSettings(func(e *format.Entry, s *format.Setting) {
		s.Secret = s.Secret || f.withOrigin(e).secretLabel != ""
		s.Config = f.withOrigin(e).at.config
		s.PublicName = s.PublicName || f.added[e] != nil
	})
}
