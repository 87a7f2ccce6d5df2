package deferred_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/deferred"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/test/must"
)

// Running pods mount these bytes. A release that encodes the same input differently would restart them all.
const revision = `{"v":1,"input":{"Path":"/f","Format":"oslo","Strict":true,"Comments":"Set","Sections":{"a":"b"},` +
	`"Layers":[{"Config":"c","File":"f","Priority":2,"Conf":"e30="}]},` +
	`"values":[{"ref":{"Kind":"Secret","Name":"a","Key":"k"},"data":"/w=="},` +
	`{"ref":{"Kind":"Secret","Name":"b","Key":"k"},"data":""}]}`

func TestStoredFormIsFixedAndReadsBack(t *testing.T) {
	in := render.Input{
		Path: "/f", Format: v1alpha1.FormatOslo, Strict: true, Comments: v1alpha1.CommentsSet,
		Sections: map[string]string{"a": "b"},
		Layers:   []render.Layer{{Config: podconfig.KeyOf("c"), File: "f", Priority: 2, Conf: []byte("{}")}},
		Values: map[render.Ref][]byte{
			{Kind: render.Secret, Name: "b", Key: "k"}: {},
			{Kind: render.Secret, Name: "a", Key: "k"}: {0xff},
		},
	}
	data, err := deferred.Encode(in)
	must.Do(t, err)
	if diff := cmp.Diff(revision, string(data)); diff != "" {
		t.Error(diff)
	}
	got, err := deferred.Decode(data)
	must.Do(t, err)
	if diff := cmp.Diff(in, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnotherReleasesRevisionIsRefused(t *testing.T) {
	for _, data := range []string{"", "[DEFAULT]", `{"v":2}`, `{"v":1,"input":{"Future":"hunter2"}}`} {
		_, err := deferred.Decode([]byte(data))
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", data, err)
		}
	}
}
