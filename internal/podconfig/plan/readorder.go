package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// oslo.config's flags. Each may be repeated, and what a later one names wins.
const (
	configFileFlag = "--config-file"
	configDirFlag  = "--config-dir"
)

// configArgument is one --config-file or --config-dir.
type configArgument struct {
	path  string
	isDir bool
}

// ReadOrder returns the files that oslo.config reads in the container, in order, if file is one of them. It reports
// whether the pod shows that order, on its command line or in a script that it mounts. If not, it returns the usual
// order: file, and then its .d directory.
func (v *View) ReadOrder(file string) (paths []string, shown bool, err error) {
	words, err := v.osloCommand()
	if err != nil {
		return nil, false, err
	}
	paths, err = v.expand(withDefaults(words, file))
	if err != nil || slices.Contains(paths, file) {
		return paths, true, err
	}
	paths, err = v.expand([]configArgument{{path: file}, {path: file + ".d", isDir: true}})
	return paths, false, err
}

// osloCommand returns the words of the command that has oslo.config's flags, or nil.
func (v *View) osloCommand() ([]string, error) {
	line := commandLineOf(v.target.spec)
	if v.target.args != nil {
		line = v.target.args.line
	}
	if len(configArguments(line.words)) > 0 {
		return line.words, nil
	}
	// The script is a word, as after sh -c, or a file that the first or second word names.
	for i, word := range line.words {
		script := word
		if i < 2 && path.IsAbs(word) {
			mounted, err := v.Mounted(word)
			if err != nil {
				return nil, err
			}
			script = string(mounted.Content())
		}
		words := serviceCommand(script)
		if words != nil {
			return words, nil
		}
	}
	return nil, nil
}

var (
	shellComment   = regexp.MustCompile(`(?m)(^|[ \t])#.*`)
	shellSeparator = regexp.MustCompile(`[\n;&|]`)
	shellJoiner    = strings.NewReplacer("\\\n", " ", `"`, "", `'`, "")
)

// serviceCommand finds the command with which a shell script starts its service: the only one that has oslo.config's
// flags or, of several, the only one that exec runs.
func serviceCommand(script string) []string {
	if !strings.Contains(script, "--config-") {
		return nil
	}
	var all, executed [][]string
	for _, command := range shellSeparator.Split(shellJoiner.Replace(shellComment.ReplaceAllString(script, "")), -1) {
		words := strings.Fields(command)
		switch {
		case len(configArguments(words)) == 0 || strings.Contains(words[0], "="):
		case words[0] == "exec":
			executed = append(executed, words[1:])
		default:
			all = append(all, words)
		}
	}
	if len(executed) > 0 {
		all = executed
	}
	if len(all) != 1 {
		return nil
	}
	return all[0]
}

func configArguments(words []string) []configArgument {
	var arguments []configArgument
	for i, word := range words {
		flag, value, joined := strings.Cut(word, "=")
		if !joined && i+1 < len(words) {
			value = words[i+1]
		}
		if (flag == configFileFlag || flag == configDirFlag) && value != "" {
			arguments = append(arguments, configArgument{path.Clean(value), flag == configDirFlag})
		}
	}
	return arguments
}

// withDefaults returns a command's arguments after what oslo.config reads first where either flag is absent.
// The project's name is taken from a file in /etc/PROJECT.
func withDefaults(words []string, file string) []configArgument {
	arguments := configArguments(words)
	rest, inEtc := strings.CutPrefix(file, "/etc/")
	project, _, inDirectory := strings.Cut(rest, "/")
	if len(arguments) == 0 || !inEtc || !inDirectory {
		return arguments
	}
	own := path.Join("/etc", project, project+".conf")
	var defaults []configArgument
	if !slices.ContainsFunc(arguments, func(a configArgument) bool { return !a.isDir }) {
		defaults = append(defaults, configArgument{path: own})
	}
	if !slices.ContainsFunc(arguments, func(a configArgument) bool { return a.isDir }) {
		program := path.Join("/etc", project, path.Base(words[0])+".conf")
		defaults = append(defaults, configArgument{own + ".d", true}, configArgument{program + ".d", true})
	}
	return append(defaults, arguments...)
}

// expand lists each directory's files. A file that is read twice counts where it is read last.
func (v *View) expand(arguments []configArgument) ([]string, error) {
	var paths []string
	for _, argument := range arguments {
		files := []string{argument.path}
		if argument.isDir {
			all, err := v.FilesIn(argument.path)
			if err != nil {
				return nil, err
			}
			files = slices.DeleteFunc(all, func(file string) bool { return path.Ext(file) != ".conf" })
		}
		paths = slices.DeleteFunc(paths, func(earlier string) bool { return slices.Contains(files, earlier) })
		paths = append(paths, files...)
	}
	return paths, nil
}
