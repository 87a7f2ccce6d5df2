package shell

import (
	"slices"
	"strings"
)

// operands returns args from the first that is not an option. The valued options take the next argument.
func operands(args []word, valued ...string) []word {
	for len(args) > 0 && strings.HasPrefix(args[0].text, "-") && args[0].text != "-" {
		option := args[0].text
		args = args[1:]
		if option == "--" {
			break
		}
		if len(args) > 0 && slices.Contains(valued, option) {
			args = args[1:]
		}
	}
	return args
}

// optionValue returns the path in --file=path, if=path and @path, and any other argument as it is.
func optionValue(arg string) string {
	if name, value, ok := strings.Cut(arg, "="); ok && !strings.ContainsAny(name, "/ ") {
		arg = value[strings.LastIndexByte(value, '=')+1:]
	}
	return strings.TrimPrefix(arg, "@")
}
