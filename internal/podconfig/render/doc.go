// Package render turns a base, the overrides of some PodConfigs and a schema into the bytes of one file,
// and findings about them. It does no I/O. No finding, error or change that it returns holds a value that
// came from a Secret.
//
// File sorts the layers, picks the base, applies any text edits to it, and hands both to the format's row in
// formats.go. Each format's merge function uses the same three parts: a resolver to read values, conflicts
// to catch layers that disagree, and a reporter for findings. All line-based formats share one editor.
package render
