package docs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/test/programs"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

var (
	block      = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	title      = regexp.MustCompile(`title="([^"]+)"`)
	hereDoc    = regexp.MustCompile(`<<-?\s*['"]?(\w+)`)
	showsError = regexp.MustCompile(`(?mi)^error:`)
	link       = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
)

// pages returns the manual's text, by path below root.
func pages(t *testing.T, root string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "manifests/examples/*.md", "charts/*/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[strings.TrimPrefix(path, root+"/")] = string(data)
		}
	}
	return texts
}

func TestExamples(t *testing.T) {
	bin := t.TempDir()
	helm, err := programs.Find(t.Context(), "helm")
	if err == nil {
		err = os.Symlink(helm, filepath.Join(bin, "helm"))
	}
	for _, program := range []string{"./cmd/inlay", "./cmd/config-update"} {
		if err == nil {
			_, err = programs.Build(t.Context(), program, bin)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range pages(t, shareddata.Root()) {
		if strings.Contains(text, "```console") {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				runPage(t, bin, text)
			})
		}
	}
}

func runPage(t *testing.T, bin, text string) {
	dir, home := t.TempDir(), t.TempDir()
	for _, name := range []string{"manifests", "charts"} {
		if err := os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join(shareddata.Root(), name))); err != nil {
			t.Fatal(err)
		}
	}
	for _, match := range block.FindAllStringSubmatch(text, -1) {
		info, body := match[1], match[2]
		if name := title.FindStringSubmatch(info); name != nil {
			path := filepath.Join(dir, name[1])
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(body), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		if info != "console" {
			continue
		}
		for _, e := range examples(body) {
			cmd := exec.CommandContext(t.Context(), "bash", "-c", e.command)
			// With a home of its own, no example can reach the developer's cluster.
			// The race detector's pause at exit is not needed.
			cmd.Dir, cmd.Env = dir, []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "HOME=" + home, "GORACE=atexit_sleep_ms=0"}
			if err := e.check(cmd.CombinedOutput()); err != nil {
				t.Errorf("$ %s%v", e.command, err)
			}
		}
	}
}

type example struct{ command, output string }

func examples(body string) []example {
	var all []example
	continued, terminator := false, ""
	for line := range strings.Lines(body) {
		if rest, ok := strings.CutPrefix(line, "$ "); len(all) == 0 || ok && terminator == "" {
			all, line, continued = append(all, example{}), rest, true
		}
		e, text := &all[len(all)-1], strings.TrimSpace(line)
		switch {
		case terminator != "":
			e.command += line
			if text == terminator {
				terminator = ""
			}
		case continued:
			e.command += line
			continued = strings.HasSuffix(text, `\`) || strings.HasSuffix(text, "|")
			if match := hereDoc.FindStringSubmatch(line); match != nil {
				terminator, continued = match[1], false
			}
		default:
			e.output += line
		}
	}
	return all
}

func (e example) check(output []byte, failure error) error {
	var pattern strings.Builder
	for line := range strings.Lines(strings.TrimRight(e.output, "\n")) {
		if strings.TrimSpace(line) == "..." {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(strings.TrimRight(line, " \n")) + ` *\n`)
		}
	}
	got := strings.TrimRight(string(output), "\n")
	if got != "" {
		got += "\n"
	}
	switch {
	case !regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(got):
		return fmt.Errorf("printed:\n%s\nbut the page shows:\n%s", got, e.output)
	case (failure != nil) != showsError.MatchString(e.output):
		return fmt.Errorf("its exit status (%w) is not the one that the page implies", failure)
	}
	return nil
}

func TestLinks(t *testing.T) { checkLinks(t, shareddata.Root()) }

func checkLinks(t *testing.T, root string) {
	t.Helper()
	for name, text := range pages(t, root) {
		for _, match := range link.FindAllStringSubmatch(block.ReplaceAllString(text, ""), -1) {
			if _, err := os.Stat(filepath.Join(root, filepath.Dir(name), match[1])); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, match[1])
			}
		}
	}
}
