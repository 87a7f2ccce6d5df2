// Package schema holds what is known about a program's options. It imports oslo-config-generator's
// output or a JSON Schema into a ConfigSchema, loads one for look-up, says whether the program would
// accept a value, and compares the schemas of two releases.
package schema
