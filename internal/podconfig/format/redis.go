package format

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// redisMultiword matches the options whose value is several words. Text for any other is one word, spaces and all.
	redisMultiword = regexp.MustCompile(`^(save|bind|rename-command|user|loadmodule|client-output-buffer-limit|` +
		`sentinel|replicaof|slaveof|oom-score-adj-values|latency-tracking-info-percentiles|shutdown-on-sig(int|term))$`)

	// redisWord matches plain text, then at most one quoted part, which ends the word.
	redisWord   = regexp.MustCompile(`^([^\s"']*)(?:"((?:[^"\\]|\\.)*)"|'((?:\\'|[^'])*)')?(?:\s+|$)`)
	redisEscape = regexp.MustCompile(`\\x[0-9A-Fa-f]{2}|\\.`)
)

func redisAssignment(lines []string) statement {
	words, ok := splitRedisWords(lines[0])
	if !ok {
		return unreadableLine("has a quote that is not closed, or not followed by a space; mend it")
	}
	if len(words) < 2 || words[0] == "" || words[1] == "=" && len(words) > 2 {
		return unreadableLine("is not a name followed by its value, or a comment; mend or remove it")
	}
	value := joinRedisWords(words[1:])
	return statement{name: words[0], source: value, value: value}
}

func splitRedisWords(line string) ([]string, bool) {
	var words []string
	for line = strings.TrimFunc(line, isASCIISpace); line != ""; {
		match := redisWord.FindStringSubmatch(line)
		if match == nil {
			return nil, false
		}
		doubleQuoted := redisEscape.ReplaceAllStringFunc(match[2], unescapeRedis)
		words = append(words, match[1]+doubleQuoted+strings.ReplaceAll(match[3], `\'`, `'`))
		line = line[len(match[0]):]
	}
	return words, true
}

func unescapeRedis(escape string) string {
	if len(escape) == len(`\x00`) && escape[1] == 'x' {
		b, _ := strconv.ParseUint(escape[2:], 16, 8) // redisEscape matched two hex digits
		return string([]byte{byte(b)})
	}
	control := strings.IndexByte("nrtba", escape[1])
	if control >= 0 {
		return "\n\r\t\b\a"[control : control+1]
	}
	return escape[1:]
}

func joinRedisWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quoteRedisWord(word)
	}
	return strings.Join(quoted, " ")
}

func quoteRedisWord(word string) string {
	needsQuotes := func(r rune) bool { return r <= ' ' || r == '"' || r == '\'' }
	if word != "" && !strings.ContainsFunc(word, needsQuotes) {
		return word
	}
	out := []byte{'"'}
	for _, c := range []byte(word) {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ':
			out = fmt.Appendf(out, `\x%02x`, c)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}

func encodeRedis(id Key, v Value) (string, error) {
	var words []string
	switch {
	case v.Kind == List:
		for _, item := range v.Items {
			words = append(words, redisScalar(item))
		}
	case v.Kind == String && redisMultiword.MatchString(id.Name):
		var ok bool
		words, ok = splitTypedWords(v.Text)
		if !ok {
			return "", errors.New("has a quote that is not closed, or not followed by a space; mend it")
		}
	default:
		words = []string{redisScalar(v)}
	}
	if len(words) == 0 {
		words = []string{""}
	}
	if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "\x00") }) {
		return "", errNUL
	}
	return joinRedisWords(words), nil
}

func redisScalar(v Value) string {
	switch value := v.Text.String(); {
	case v.Kind != Boolean:
		return value
	case value == "true":
		return "yes"
	}
	return "no"
}

// splitTypedWords splits inline text as Redis would. A literal segment stays within the word that it stands in.
func splitTypedWords(t Text) ([]string, bool) {
	const placeholder = "\xff" // never in UTF-8 text
	var typed strings.Builder
	var literals []string
	for _, segment := range t {
		if segment.Literal {
			typed.WriteString(placeholder)
			literals = append(literals, segment.Text)
		} else {
			typed.WriteString(segment.Text)
		}
	}
	words, ok := splitRedisWords(typed.String())
	if len(literals) == 0 {
		return words, ok
	}
	if !ok || strings.Count(strings.Join(words, ""), placeholder) != len(literals) {
		return nil, false
	}
	for i, word := range words {
		parts := strings.Split(word, placeholder)
		for j := range len(parts) - 1 {
			parts[j] += literals[0]
			literals = literals[1:]
		}
		words[i] = strings.Join(parts, "")
	}
	return words, true
}

func decodeRedis(id Key, value string) Value {
	if redisMultiword.MatchString(id.Name) {
		return Value{Text: Inline(value)}
	}
	list := redisWordList(value)
	if len(list.Items) == 1 {
		return list.Items[0]
	}
	return list
}

func redisWordList(value string) Value {
	words, _ := splitRedisWords(value) // joinRedisWords wrote it
	list := Value{Kind: List}
	for _, word := range words {
		list.Items = append(list.Items, Value{Text: Literal(word)})
	}
	return list
}
