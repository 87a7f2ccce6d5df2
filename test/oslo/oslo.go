package oslo

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"io"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/test/python"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

//go:embed load.py
var program string

// Service is a program's options and the files that it is started with.
type Service struct {
	// Generator is oslo-config-generator's JSON output, whose options are registered. It may be nil.
	Generator jsontext.Value `json:"generator,omitzero"`
	// Files are given with --config-file, in order.
	Files [][]byte `json:"files"`
}

// Config is what oslo.config made of a service's files. Its keys are "section.option".
type Config struct {
	// Error says why the files did not load.
	Error string `json:"error"`
	// Lines holds every assignment, registered or not, before substitution and conversion.
	Lines map[string][]string `json:"lines"`
	// Values holds each registered option that a file sets, as the service gets it.
	Values map[string]any `json:"values"`
	// Errors holds the options that fail when the service reads them.
	Errors map[string]string `json:"errors"`
}

// Load starts each service's configuration. It skips the test if oslo.config is not installed.
func Load(t testing.TB, services ...Service) []Config {
	t.Helper()
	Require(t, "oslo_config")
	return python.Map[Config](t, program, services...)
}

// Read loads one file with a generator's options, and fails the test if any of it cannot be read.
func Read(t testing.TB, generator, file []byte) Config {
	t.Helper()
	config := Load(t, Service{Generator: generator, Files: [][]byte{file}})[0]
	if config.Error != "" || len(config.Errors) > 0 {
		t.Fatalf("oslo.config cannot read the file: %s%v", config.Error, config.Errors)
	}
	return config
}

// installed saves starting Python to ask twice.
var installed sync.Map

// Require skips the test unless Python has the module.
func Require(t testing.TB, module string) {
	t.Helper()
	const find = `import importlib.util
def f(name):
  try: return bool(importlib.util.find_spec(name))
  except ImportError: return False`
	if _, found := installed.Load(module); found {
		return
	}
	if !python.Map[bool](t, find, module)[0] {
		shareddata.Skip(t,
			"needs the Python module "+module+" (python3-oslo.config, python3-oslo.policy, python3-pastedeploy)")
	}
	installed.Store(module, true)
}

// Services are those whose generator output lies beside the checkout.
var Services = []string{"cinder", "glance", "keystone", "neutron", "nova"}

// Generator returns oslo-config-generator's JSON output for one of Services.
func Generator(t testing.TB, service string) []byte {
	t.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(shareddata.Read(t, "oslo-schemas/"+service+".json.gz")))
	if err != nil {
		t.Fatal(err)
	}
	output, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return output
}
