package render

// raw checks a file that has no options: it is its base or its override, byte for byte.
func (r *renderer) raw(bottom source, layers []layer) {
	for _, l := range layers {
		switch {
		case l.conf.setsNothing():
		case l.conf.is('{'):
			r.refuse(l.at, "sets options, but the file is raw; set files.%s.format to one of %s, or give the whole file as %s",
				escapeKey(l.at.file), optionFormats, l.at.key("override"))
		default:
			r.refuse(l.at, "is %s; give the file's content as %s", l.conf.noun(), l.at.key("override"))
		}
	}
	if r.Schema != nil && bottom.override {
		r.oslo(bottom, nil)
	}
}
