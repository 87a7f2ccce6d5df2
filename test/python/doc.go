// Package python asks the real Python, with PyYAML, what Zuul would make of something.
package python
