package webhook

import (
	"reflect"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/test/must"
)

const replicaReview = `{"request":{"uid":"aaaa","kind":{"kind":"Pod"},"namespace":"ns","operation":"CREATE",` +
	`"object":{"metadata":{"labels":{"app":"x"}},"spec":{"hostname":"aaaa"}},"dryRun":true}}`

func TestReplicaIsNotDecodedAgain(t *testing.T) {
	rs := newReplicas()
	first, err := rs.decode([]byte(replicaReview))
	must.Do(t, err)
	second, err := rs.decode([]byte(strings.ReplaceAll(replicaReview, "aaaa", "bbbb")))
	must.Do(t, err)
	if got := string(second.text(second.UID)) + string(second.text(second.Object.Spec)); got != `"bbbb"{"hostname":"bbbb"}` {
		t.Errorf("got %s", got)
	}
	if reflect.ValueOf(first.Object.Metadata.Labels).Pointer() != reflect.ValueOf(second.Object.Metadata.Labels).Pointer() {
		t.Error("its labels were decoded again")
	}
}

// The spec is checked only if a config concerns the pod.
func TestReviewThatDiffersByOneByteOutsideItsSpecDecodesAsItWouldAlone(t *testing.T) {
	for at := range len(replicaReview) {
		for _, b := range []byte(`z"}\ `) {
			rs, body := newReplicas(), []byte(replicaReview)
			first, err := rs.decode(body)
			must.Do(t, err)
			if spec := first.Object.Spec; spec.from <= int64(at) && int64(at) < spec.to {
				continue
			}
			body[at] = b
			got, gotErr := rs.decode(body)
			want, wantErr := decode[reviewedPod](body)
			if (gotErr == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, %v; want %+v, %v", body, got, gotErr, want, wantErr)
			}
		}
	}
}
