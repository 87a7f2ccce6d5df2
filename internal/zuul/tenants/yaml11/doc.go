// Package yaml11 holds YAML as Zuul and managesf see it: typed by PyYAML's rules for YAML 1.1, where yes is
// a boolean and 1:30 a number. Its nodes remember their file and line, so a fault found in a generated
// file points at the source.
package yaml11
