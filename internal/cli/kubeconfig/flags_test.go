package kubeconfig

import (
	"os"
	"path/filepath"
	"testing"
)

func TestConfig(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	err := os.WriteFile(path, []byte(`{"current-context": "a",
"clusters": [{"name": "a", "cluster": {"server": "https://127.0.0.1:1"}},
  {"name": "b", "cluster": {"server": "https://127.0.0.1:2"}}],
"contexts": [{"name": "a", "context": {"cluster": "a", "namespace": "first"}},
  {"name": "b", "context": {"cluster": "b"}}]}`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	for flags, want := range map[Flags]string{
		{Kubeconfig: path}:                     "https://127.0.0.1:1 first",
		{Kubeconfig: path, Namespace: "other"}: "https://127.0.0.1:1 other",
		{Kubeconfig: path, Context: "b"}:       "https://127.0.0.1:2 default",
	} {
		config, namespace, err := flags.Config()
		if err != nil {
			t.Fatal(err)
		}
		if got := config.Host + " " + namespace; got != want {
			t.Errorf("%+v: got %s, want %s", flags, got, want)
		}
	}
}
