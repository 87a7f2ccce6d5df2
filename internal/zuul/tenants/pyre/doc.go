// Package pyre judges regular expressions as Python's re module does, which is what Zuul compiles its
// tenant file's patterns with. Go's engine refuses valid ones (look-ahead) and accepts invalid ones (\pL).
package pyre
