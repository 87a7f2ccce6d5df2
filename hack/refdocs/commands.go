package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const commandsIntro = `# Commands

Results go to stdout and messages to stderr.
` + "`-f` may be repeated, and takes files, directories (not their subdirectories) or `-`." + `
Colour is used only on a terminal, and not when ` + "`NO_COLOR`" + ` is set.
Both programs take ` + "`--version`" + `, and print
shell completion with ` + "`completion bash`, `zsh`, `fish` or `powershell`" + `.

| Exit code | Meaning |
|---|---|
| 0 | success, with or without warnings |
| 1 | refused or failed |
| 2 | wrong usage |
| 3 | ` + "`config-update`" + `: rolled back |
| 4 | ` + "`config-update`" + `: not confirmed |
| 130 | ` + "`config-update run`" + `: interrupted |

| Command | Does |
|---|---|
`

var heading = regexp.MustCompile(
	`(?m)^(Usage|Aliases|Examples|Available Commands|Flags|Global Flags):\n|^Use ".* --help" for more.*`)

type commandsPage struct {
	bin         string
	index, body strings.Builder
}

func commands(root string) (string, error) {
	bin, err := os.MkdirTemp("", "refdocs")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(bin)
	page := commandsPage{bin: bin}
	for _, program := range []string{"inlay", "config-update"} {
		build := exec.Command("go", "build", "-o", bin, "./cmd/"+program)
		build.Dir, build.Stderr = root, os.Stderr
		if err := build.Run(); err != nil {
			return "", err
		}
		if err := page.add([]string{program}, ""); err != nil {
			return "", err
		}
	}
	return commandsIntro + page.index.String() + page.body.String(), nil
}

// add documents a command or, for a group, the commands below it.
func (p *commandsPage) add(words []string, summary string) error {
	name := strings.Join(words, " ")
	out, err := exec.Command(filepath.Join(p.bin, words[0]), slices.Concat(words[1:], []string{"--help"})...).Output()
	if err != nil {
		return fmt.Errorf("%s --help: %w", name, err)
	}
	parts := split(string(out))
	if below := parts["Available Commands"]; below != "" {
		for line := range strings.Lines(below) {
			sub, summary, _ := strings.Cut(strings.TrimSpace(line), " ")
			if sub == "help" || sub == "completion" {
				continue
			}
			if err := p.add(append(slices.Clip(words), sub), strings.TrimSpace(summary)); err != nil {
				return err
			}
		}
		return nil
	}
	if parts["Examples"] == "" {
		return fmt.Errorf("%s --help has no examples", name)
	}
	fmt.Fprintf(&p.index, "| [`%s`](#%s) | %s |\n", name, strings.Join(words, "-"), cell(summary))
	fmt.Fprintf(&p.body, "\n## %s\n\n```text\n%s\n```\n\n%s\n\n```text\n%s\n```\n\n```sh\n%s\n```\n", name,
		parts["Usage"], escape(parts[""]), strings.TrimRight(parts["Flags"]+"\n"+parts["Global Flags"], "\n"),
		parts["Examples"])
	return nil
}

// split cuts cobra's help into its headed parts, without their indent. The text before the first has the key "".
func split(help string) map[string]string {
	texts := heading.Split(help, -1)
	parts := map[string]string{"": strings.TrimSpace(texts[0])}
	for i, match := range heading.FindAllStringSubmatch(help, -1) {
		if match[1] != "" {
			parts[match[1]] = strings.Trim(strings.ReplaceAll("\n"+texts[i+1], "\n  ", "\n"), "\n")
		}
	}
	return parts
}
