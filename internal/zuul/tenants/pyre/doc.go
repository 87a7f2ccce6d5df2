// Package pyre judges regular expressions as Python's re module does, which is what Zuul compiles its
// tenant file's patterns with. Go's engine refuses valid ones (look-ahead) and accepts invalid ones (\pL).
//
// dlclark/regexp2 cannot take its place. Even with a list of what Python lacks, version 2.18 disagrees with Python
// on 433 of the 20,000 random patterns of this package's test, and 397 of those it wrongly accepts: a pattern that
// Zuul would store and then fail on. What it lets through, such as a look-behind of varying width or a reference to
// an open group, cannot be told from the text without parsing it, and the parser is most of this package.
package pyre
