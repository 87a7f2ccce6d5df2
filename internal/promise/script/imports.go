package script

import (
	"path"
	"slices"
	"strings"
)

// importAll follows the modules that a line imports, where they lie beside the script or on its search path.
func (w *walker) importAll(tokens []token) {
	if w.language != Python {
		for _, t := range tokens {
			if t.kind >= text {
				w.load(t.text)
			}
		}
		return
	}
	module, parent := "", ""
	for _, t := range append(slices.Clip(tokens[1:]), token{text: ","}) {
		switch {
		case t.is(",", "import", "as"):
			w.load(path.Join(parent, module))
			if t.is("import") {
				parent = module
			}
			module = ""
		case t.kind == name:
			module = path.Join(module, t.text)
		}
	}
}

func (w *walker) load(module string) {
	dir := "."
	if path.IsAbs(module) {
		dir = "/"
	} else if path.IsAbs(w.source.File) {
		dir = path.Dir(w.source.File)
	}
	extension := w.language.extension
	candidates := []string{
		strings.TrimSuffix(module, extension) + extension, module + "/__init__.py", module + "/index.js", module,
	}
	for _, name := range candidates {
		code, ok := w.host.Import(dir, name)
		if !ok || name == module && path.Ext(name) == "" {
			continue
		}
		if !w.imported[code.At.File] {
			w.imported[code.At.File] = true
			at, outer := w.at, w.vars["__name__"]
			w.vars["__name__"] = value{text: module, fixed: true}
			w.file(code)
			w.at, w.vars["__name__"] = at, outer
		}
		return
	}
}
