package webhook

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/revision"
)

const silence = "the API server did not answer in time"

// silentAPI is an API server that never answers.
type silentAPI struct{ client.Client }

func (silentAPI) List(ctx context.Context, _ client.ObjectList, _ ...client.ListOption) error {
	<-ctx.Done()
	return errors.New(silence)
}

// oneConfig is an informer that last saw a PodConfig for app=x.
type oneConfig struct{ client.Reader }

func (oneConfig) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	list.(*v1alpha1.PodConfigList).Items = []v1alpha1.PodConfig{{
		ObjectMeta: metav1.ObjectMeta{Name: "app"},
		Spec:       v1alpha1.PodConfigSpec{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "x"}}},
	}}
	return nil
}

func postPod(body string) *httptest.ResponseRecorder { return postPodTo(silentAPI{}, "10ms", body) }

func postPodTo(api client.Client, timeout, body string) *httptest.ResponseRecorder {
	in := &Injector{
		Cache: revision.NewCache(api, revision.Kinds{PodConfigs: true}), Watched: oneConfig{},
		Options: &plan.Options{}, Scope: &podconfig.Scope{},
	}
	recorder := httptest.NewRecorder()
	handler("pods", newReplicas().decode, in.mutatePod).ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/mutate-pods?timeout="+timeout, strings.NewReader(body)))
	return recorder
}

func podReview(labels string) string {
	return `{"request":{"uid":"1","kind":{"kind":"Pod"},"operation":"CREATE","namespace":"ns","object":{"metadata":{"labels":{` + labels + `}}}}}`
}

func TestOurFailureRefusesOnlyPodsThatWantAConfig(t *testing.T) {
	const cause = ": " + silence + `; the pod can be created once that is mended`
	for labels, want := range map[string]string{
		`"app":"x"},"annotations":{"kubernetes.io/config.mirror":""`: "",
		`"app":"y"`:                 "",
		`"app":"x"`:                 `PodConfig "app"` + cause,
		`"inlay.dev/require":"new"`: `PodConfig "new"` + cause,
	} {
		var review struct {
			Response response `json:"response"`
		}
		if err := json.Unmarshal(postPod(podReview(labels)).Body.Bytes(), &review); err != nil {
			t.Fatal(err)
		}
		got := ""
		if review.Response.Status != nil {
			// A pod that waits for another's list does not learn what that was.
			got = strings.Replace(review.Response.Status.Message, `listing the configs of namespace "ns": `, "", 1)
		}
		if got != want || review.Response.Allowed != (want == "") || string(review.Response.UID) != `"1"` {
			t.Errorf("%s: got %+v with %q, want %q", labels, review.Response, got, want)
		}
	}
}

// A refusal would deny the pod even where the failurePolicy is Ignore.
func TestUnreadableReviewIsAnErrorAndNotARefusal(t *testing.T) {
	whole := podReview("")
	for body, want := range map[string]int{
		"":                                     http.StatusBadRequest,
		"{}":                                   http.StatusBadRequest,
		whole[:len(whole)/2]:                   http.StatusBadRequest,
		podReview(`"app":1`):                   http.StatusBadRequest,
		`{"x":` + strings.Repeat("[", 100_000): http.StatusBadRequest,
		strings.Repeat(" ", maxReview) + whole: http.StatusRequestEntityTooLarge,
	} {
		if got := postPod(body).Code; got != want {
			t.Errorf("%.40q: status %d, want %d", body, got, want)
		}
	}
}

// oneConfigAPI is an API server that has oneConfig's PodConfig.
type oneConfigAPI struct{ client.Client }

func (oneConfigAPI) List(ctx context.Context, list client.ObjectList, _ ...client.ListOption) error {
	if _, whole := list.(*v1alpha1.PodConfigList); !whole {
		return errors.New("only the first list is answered")
	}
	return oneConfig{}.List(ctx, list)
}

func TestMisshapenSpecIsAnErrorForAPodThatAConfigSelects(t *testing.T) {
	for app, want := range map[string]int{"x": http.StatusBadRequest, "y": http.StatusOK} {
		review := strings.Replace(podReview(`"app":"`+app+`"`), `"metadata"`, `"spec":{"containers":1},"metadata"`, 1)
		if got := postPodTo(oneConfigAPI{}, "30s", review).Code; got != want {
			t.Errorf("app=%s: status %d, want %d", app, got, want)
		}
	}
}
