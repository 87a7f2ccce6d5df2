package format

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
)

const rabbitName = `(?:\\\.|[\w-])+(?:\.(?:\\\.|[\w-])+)*`

var (
	rabbitKey       = regexp.MustCompile(`^` + rabbitName + `$`)
	rabbitVariables = withoutEscape(`\$\([^)]*\)|\$\(<`, "$(…)")
)

func rabbitAssignment(lines []string) statement {
	key, rest, _ := strings.Cut(lines[0], "=")
	s := statement{name: strings.TrimFunc(key, isBlank)}
	rest = strings.TrimLeftFunc(rest, isBlank)
	if strings.HasPrefix(rest, "'''") && rabbitKey.MatchString(s.name) {
		block := quotedLines(rest, lines, "'''")
		block.name, block.value = s.name, block.source
		return block
	}
	// Newer releases take a # within single quotes as part of the value.
	quoted := 0
	if strings.HasPrefix(rest, "'") {
		quoted = strings.IndexByte(rest[1:], '\'') + 1
	}
	hash := strings.IndexByte(rest[quoted:], '#')
	if hash >= 0 {
		hash += quoted
	}
	s.source, s.comment = cutComment(rest, hash, isBlank)
	s.value = s.source
	if s.source == "" || !rabbitKey.MatchString(s.name) {
		return unreadableLine(notAnOption)
	}
	return s
}

// encodeRabbit writes no quotes, because older releases take them as part of the value.
func encodeRabbit(_ Key, v Value) (string, error) {
	value := v.Text.String()
	switch {
	case v.Kind == List:
		return "", errors.New("is a list, which rabbitmq.conf does not have; " +
			"give a map, as in {1: a, 2: b}, to get numbered keys")
	case value == "":
		return "", errors.New("is empty, which RabbitMQ rejects; use {unset: true} to get the default")
	case strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxLatin1 }):
		return "", errors.New("holds a character beyond Latin-1, which makes older releases reject the file; " +
			"use another value, or write the line with misc")
	case strings.Contains(value, "#") || value[0] == '\'':
		return "", errors.New("holds a # or starts with a quote, which RabbitMQ's releases read in different ways; " +
			"use another value, or write the line with misc")
	}
	return value, checkUnquoted(value)
}
