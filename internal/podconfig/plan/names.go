package plan

import "strconv"

// freeName returns a name, made from hint, that is not taken.
func freeName(hint string, taken func(string) bool) string {
	base := Prefix + Slug(hint)
	name := base
	for n := 2; taken(name); n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	return name
}

// Prefix starts the name of everything that Inlay adds.
const Prefix = "inlay-"

// Slug makes a short DNS label of any text.
func Slug(text string) string {
	const limit = 30
	slug := make([]byte, 0, limit)
	for _, c := range []byte(text) {
		switch {
		case len(slug) == limit:
		case 'a' <= c && c <= 'z' || '0' <= c && c <= '9':
			slug = append(slug, c)
		case 'A' <= c && c <= 'Z':
			slug = append(slug, c-'A'+'a')
		case len(slug) > 0 && slug[len(slug)-1] != '-':
			slug = append(slug, '-')
		}
	}
	if len(slug) == 0 {
		return "file"
	}
	if slug[len(slug)-1] == '-' {
		slug = slug[:len(slug)-1]
	}
	return string(slug)
}
