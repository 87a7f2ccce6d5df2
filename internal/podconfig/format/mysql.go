package format

import (
	"errors"
	"strings"
)

// mysqlMaxValue leaves room for a name in the 4,096 bytes that MySQL reads of a line.
const mysqlMaxValue = 3900

var (
	mysqlUnescaper = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\b`, "\b", `\s`, " ", `\"`, `"`, `\'`,
		`'`, `\\`, `\`)
	mysqlEscaper = strings.NewReplacer("\n", `\n`, "\r", `\r`, `"`, `\"`, `\`, `\\`)
)

// foldMySQLKey takes dashes for underscores. The prefix "loose" only says that the option may be unknown.
func foldMySQLKey(key string) string {
	return strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(key), "-", "_"), "loose_")
}

func mysqlAssignment(lines []string) statement {
	line, comment := cutComment(lines[0], mysqlCommentStart(lines[0]), isASCIISpace)
	key, source, found := strings.Cut(line, "=")
	// MySQL trims by Latin-1, in which the byte A0 is a space. In UTF-8 it ends letters such as à.
	for source != "" && (source[len(source)-1] == 0xa0 || isASCIISpace(rune(source[len(source)-1]))) {
		source = source[:len(source)-1]
	}
	s := statement{
		name: strings.TrimFunc(key, isASCIISpace), source: strings.TrimLeftFunc(source, isASCIISpace),
		comment: comment, bare: !found,
	}
	if s.name == "" {
		return unreadableLine(notAnAssignment)
	}
	s.value = s.source
	if len(s.value) > 1 && IsQuoted(s.value) {
		s.value = s.value[1 : len(s.value)-1]
	}
	if strings.Contains(s.value, `\`) {
		s.value = mysqlUnescaper.Replace(s.value)
	}
	return s
}

// mysqlCommentStart returns the index of the first # outside quotes, or -1.
func mysqlCommentStart(line string) int {
	var quote byte
	escaped := false
	for i := range len(line) {
		switch c := line[i]; {
		case c == '#' && quote == 0:
			return i
		case escaped:
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
		escaped = quote != 0 && line[i] == '\\' && !escaped
	}
	return -1
}

func encodeMySQL(_ Key, v Value) (string, error) {
	value := v.Text.String()
	if strings.Contains(value, "\x00") {
		return "", errNUL
	}
	source, plain := firstThatReadsBack(value, mysqlAssignment, value)
	if !plain {
		source = `"` + mysqlEscaper.Replace(value) + `"`
	}
	if len(source) > mysqlMaxValue {
		return "", errors.New("is too long for a line of this file, which ends at 4,096 bytes; " +
			"put it in a file of its own")
	}
	return source, nil
}
