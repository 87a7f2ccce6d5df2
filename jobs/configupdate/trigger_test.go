package configupdate_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/jobs/configupdate"
	"github.com/inlay-k8s/inlay/test/must"
)

// outage fails the first request.
type outage struct {
	http.RoundTripper
	over bool
}

func (o *outage) RoundTrip(req *http.Request) (*http.Response, error) {
	if !o.over {
		o.over = true
		return nil, errors.New("the API server is restarting")
	}
	return o.RoundTripper.RoundTrip(req)
}

func TestWaitOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace(t), Name: "job"}}
	job.Spec.Template.Spec = corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers:    []corev1.Container{{Name: "run", Image: "inlay"}},
	}
	must.Do(t, cluster.Client.Create(t.Context(), job))
	job.Status.StartTime, job.Status.CompletionTime = &job.CreationTimestamp, &job.CreationTimestamp
	job.Status.Conditions = []batchv1.JobCondition{
		{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue},
		{Type: batchv1.JobComplete, Status: corev1.ConditionTrue},
	}
	must.Do(t, cluster.Client.Status().Update(t.Context(), job))

	config := rest.CopyConfig(cluster.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &outage{RoundTripper: next} })
	var messages strings.Builder
	updater, err := configupdate.New(config, job.Namespace, "zuul", cli.NewPrinter(&messages))
	must.Do(t, err)
	code, err := updater.Wait(t.Context(), job, io.Discard)
	if code != 0 || !strings.Contains(messages.String(), "is restarting; trying again") {
		t.Errorf("got %d, %v, after:\n%s", code, err, &messages)
	}

	job.Name = "deleted"
	if code, err := updater.Wait(t.Context(), job, io.Discard); code != 1 || err == nil {
		t.Errorf("for a Job that is gone, got %d, %v", code, err)
	}
}
