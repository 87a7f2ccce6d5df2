// Package tree reads YAML, JSON and TOML files into one kind of tree, and writes an edited tree back
// by replacing only the bytes of the values that differ.
//
// Libraries do the parsing. This package adds where each value ends, and checks every edit by parsing
// its result again. Trees are immutable: an edit copies the nodes on the way to it and shares the rest,
// so a YAML alias costs nothing until it has to be written out.
package tree
