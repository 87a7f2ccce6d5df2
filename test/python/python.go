package python

import (
	"bytes"
	"os/exec"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/inlay-k8s/inlay/test/shareddata"
)

// interpreter is the distribution's own, which is the one that sees the python3-yaml package.
const interpreter = "/usr/bin/python3"

// Map calls the function f that the program defines on each input, and returns the results. Both travel as JSON.
func Map[Out, In any](t testing.TB, program string, inputs ...In) []Out {
	t.Helper()
	if err := exec.CommandContext(t.Context(), interpreter, "-c", "import yaml").Run(); err != nil {
		shareddata.Skip(t, "needs "+interpreter+" with PyYAML (python3-yaml): "+err.Error())
	}
	request, err := json.Marshal(inputs)
	if err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), interpreter, "-W", "ignore", "-c",
		"import json, re, sys, yaml\n"+program+"\njson.dump([f(x) for x in json.load(sys.stdin.buffer)], sys.stdout)")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(request), &stderr
	reply, err := cmd.Output()
	if err != nil {
		t.Fatalf("python: %v\n%s", err, &stderr)
	}
	var results []Out
	if err := json.Unmarshal(reply, &results); err != nil {
		t.Fatal(err)
	}
	return results
}
