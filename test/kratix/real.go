package kratix

import (
	"cmp"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// RealPromises returns the public Promises that lie beside the checkout. Their images must never be fetched.
func RealPromises(t testing.TB) []manifest.Document {
	t.Helper()
	documents, err := manifest.Load([]string{shareddata.Path(t, "kratix/promises")}, nil)
	must.Do(t, err)
	if len(documents) < 30 {
		t.Fatalf("found only %d Promises", len(documents))
	}
	return documents
}

// AdmitRealPromises fails the test for each real Promise that a cluster refuses on a dry run.
func AdmitRealPromises(t testing.TB, cluster client.Writer) {
	t.Helper()
	for _, d := range RealPromises(t) {
		var promise unstructured.Unstructured
		must.Do(t, promise.UnmarshalJSON(d.JSON))
		promise.SetName(cmp.Or(d.Name, "template"))
		promise.SetNamespace("")
		if err := cluster.Create(t.Context(), &promise, client.DryRunAll); err != nil {
			t.Errorf("%s: %v", d.File, err)
		}
	}
}
