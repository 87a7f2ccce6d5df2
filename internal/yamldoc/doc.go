// Package yamldoc turns YAML and JSON bytes into node trees that are safe to walk, and those into JSON.
//
// A tree from this package is within the limits below even with every alias expanded, has no cycle,
// and has only mappings behind its merge keys. No error quotes a value, since the input may be a Secret.
package yamldoc
