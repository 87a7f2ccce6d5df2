package render

// mergeRaw checks a file that has no options: it is its base or its override, byte for byte.
func mergeRaw(r *rendering, base source, layers []layer) {
	for _, l := range layers {
		switch {
		case l.conf.setsNothing():
		case l.conf.is('{'):
			r.report.refuse(l.at, "sets options, but the file is raw; set files.%s.format to one of %s, or give the whole file as %s",
				escapeKey(l.at.file), optionFormats, l.at.key("override"))
		default:
			r.report.refuse(l.at, "is %s; give the file's content as %s", l.conf.kindName(), l.at.key("override"))
		}
	}
	if r.in.Schema != nil && base.override {
		mergeOslo(r, base, nil)
	}
}
