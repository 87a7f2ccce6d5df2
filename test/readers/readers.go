package readers

import (
	"bytes"
	_ "embed"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/ini.v1"

	"github.com/inlay-k8s/inlay/test/python"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// Prefix starts the name of each option that is read. No value may hold it.
const Prefix = "zq"

// Options maps a name to its last value.
type Options = map[string]string

// Reader is one program's parser.
type Reader func(t testing.TB, files ...[]byte) []Options

// Find returns the last path that matches a pattern, and skips the test if a Debian package must first provide one.
func Find(t testing.TB, pattern, debianPackage string) string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		shareddata.Skip(t, "needs "+pattern+" from Debian's "+debianPackage)
	}
	return paths[len(paths)-1]
}

// save writes each content to a file of its own.
func save(t testing.TB, suffix string, contents ...[]byte) []string {
	t.Helper()
	dir := t.TempDir()
	paths := make([]string, len(contents))
	for i, content := range contents {
		paths[i] = filepath.Join(dir, fmt.Sprint(i, suffix))
		check(t, os.WriteFile(paths[i], content, 0o600))
	}
	return paths
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.2000s%.2000s", cmd.Path, err, out, &stderr)
	}
	return string(out)
}

// parseListing reads a program's list of options, in which each starts a line and may go on over several.
func parseListing(listing, beforeName, separator string) Options {
	options := Options{}
	start := regexp.MustCompile(`(?m)^` + beforeName + `(` + Prefix + `\w*)(` + separator + `|$)`)
	matches := start.FindAllStringSubmatchIndex(listing, -1)
	for i, match := range matches {
		end := len(listing)
		if i+1 < len(matches) {
			end = matches[i+1][0]
		}
		options[listing[match[2]:match[3]]] = strings.TrimSuffix(listing[match[1]:end], "\n")
	}
	return options
}

// parseHex reads a line for each file: "rejected", or words of the form name=value, both in hexadecimal.
func parseHex(t testing.TB, lines string) []Options {
	t.Helper()
	var files []Options
	for line := range strings.Lines(lines) {
		if line == "rejected\n" {
			files = append(files, nil)
			continue
		}
		options := Options{}
		for word := range strings.FieldsSeq(line) {
			hexName, hexValue, _ := strings.Cut(word, "=")
			name, err := hex.DecodeString(hexName)
			check(t, err)
			value, err := hex.DecodeString(hexValue)
			check(t, err)
			if bytes.HasPrefix(name, []byte(Prefix)) {
				options[string(name)] = string(value)
			}
		}
		files = append(files, options)
	}
	return files
}

// MySQL reads the section [s] with MariaDB's my_print_defaults.
func MySQL(t testing.TB, files ...[]byte) []Options {
	t.Helper()
	program := Find(t, "/usr/bin/my_print_defaults", "mariadb-client-core")
	read := make([]Options, len(files))
	for i, path := range save(t, ".cnf", files...) {
		listing, err := exec.CommandContext(t.Context(), program, "--defaults-file="+path, "s").Output()
		if err == nil {
			read[i] = parseListing(string(listing), "--", "=")
		}
	}
	return read
}

// UWSGI reads the section [uwsgi].
func UWSGI(t testing.TB, files ...[]byte) []Options {
	t.Helper()
	program := Find(t, "/usr/bin/uwsgi-core", "uwsgi-core")
	read := make([]Options, len(files))
	for i, path := range save(t, ".ini", files...) {
		// It always fails in the end, as it has nothing to serve.
		log, _ := exec.CommandContext(t.Context(), program, "--ini", path, "--show-config").CombinedOutput()
		listing, _, found := strings.Cut(string(log), "show-config = true\n;end of configuration")
		if found {
			read[i] = parseListing(listing, "", " = ")
		}
	}
	return read
}

// GoINI reads the section [s] with go-ini.
func GoINI(_ testing.TB, files ...[]byte) []Options {
	read := make([]Options, len(files))
	for i, content := range files {
		file, err := ini.Load(content)
		if err != nil {
			continue
		}
		read[i] = Options{}
		for _, key := range file.Section("s").Keys() {
			if strings.HasPrefix(key.Name(), Prefix) {
				read[i][key.Name()] = key.String()
			}
		}
	}
	return read
}

//go:embed Read.java
var javaReader []byte

// Java reads with java.util.Properties.
func Java(t testing.TB, files ...[]byte) []Options {
	t.Helper()
	java := strings.TrimSuffix(Find(t, "/usr/bin/javac", "default-jdk-headless"), "c")
	args := append(save(t, ".java", javaReader), save(t, ".properties", files...)...)
	return parseHex(t, output(t, exec.CommandContext(t.Context(), java, args...)))
}

const erlangReader = `
	Hex = fun(Text) -> binary:encode_hex(unicode:characters_to_binary(Text)) end,
	Line = fun
		(Options) when is_list(Options) -> [[Hex(lists:join(".", K)), "=", Hex(V), " "] || {K, V} <- Options];
		(_) -> "rejected"
	end,
	logger:set_primary_config(level, none),
	[io:put_chars([Line(catch cuttlefish_conf:file(Path)), "\n"]) || Path <- init:get_plain_arguments()],
	halt().`

// RabbitMQ reads with the cuttlefish that RabbitMQ ships.
func RabbitMQ(t testing.TB, files ...[]byte) []Options {
	t.Helper()
	code := Find(t, "/usr/lib/rabbitmq/lib/*/plugins/cuttlefish-*/ebin", "rabbitmq-server")
	args := append([]string{"-noshell", "-pa", code, "-eval", erlangReader, "-extra"}, save(t, ".conf", files...)...)
	cmd := exec.CommandContext(t.Context(), "erl", args...)
	cmd.Dir = t.TempDir()
	return parseHex(t, output(t, cmd))
}

const libvirtReader = `
from ctypes import *
lib = CDLL("libvirt.so.0")
lib.virConfReadFile.restype = c_void_p
class Value(Structure):
    _fields_ = [("type", c_int), ("next", c_void_p), ("number", c_longlong), ("text", c_char_p)]
def f(path):
    conf, words = lib.virConfReadFile(path.encode(), 0), []
    @CFUNCTYPE(c_int, c_char_p, POINTER(Value), c_void_p)
    def visit(name, value, _):
        text = b"%d" % value[0].number if value[0].text is None else value[0].text
        # Of a repeated name, libvirt takes the first.
        words.insert(0, name.hex() + "=" + text.hex())
        return 0
    if not conf:
        return "rejected\n"
    lib.virConfWalk(c_void_p(conf), visit, None)
    return " ".join(words) + "\n"`

// Libvirt reads text and numbers with libvirt's own library.
func Libvirt(t testing.TB, files ...[]byte) []Options {
	t.Helper()
	Find(t, "/usr/lib/*/libvirt.so.0", "libvirt0")
	return parseHex(t, strings.Join(python.Map[string](t, libvirtReader, save(t, ".conf", files...)...), ""))
}
