package shareddata

import (
	"os"
	"path/filepath"
	"testing"
)

// Root returns the top directory of the checkout that holds the working directory.
func Root() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "api", "v1alpha1")); err == nil {
			break
		}
	}
	return dir
}

// Path returns the path of name under ../shared/data, and skips the test if it is not there.
func Path(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		Skip(t, "needs real inputs beside the checkout: "+err.Error())
	}
	return path
}

// Read returns the content of name under ../shared/data.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Skip skips a test that lacks something. In CI with ../shared present nothing may be lacking, so it fails.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(Root(), "..", "shared")); err == nil && os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
