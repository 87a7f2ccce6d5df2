package chart

import (
	"os/exec"
	"path/filepath"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/programs"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// The API server stores a missing divisor as "0", which GitOps tools then report as drift.
func TestZuulJobsResourceFieldsHaveADivisor(t *testing.T) {
	helm, err := programs.Find(t.Context(), "helm")
	must.Do(t, err)
	dir := filepath.Join(shareddata.Root(), "charts", "inlay-zuul")
	out, err := programs.Output(exec.CommandContext(t.Context(), helm, "template", "zuul", dir,
		"--set", "selector.matchLabels.run=scheduler,git.url=https://review.example.org/config",
		"--show-only", "templates/cronjob.yaml"))
	must.Do(t, err)
	var cronJob batchv1.CronJob
	must.Do(t, yaml.UnmarshalStrict([]byte(out), &cronJob))
	limit := cronJob.Spec.JobTemplate.Spec.Template.Spec.Containers[0].Env[0]
	if divisor := limit.ValueFrom.ResourceFieldRef.Divisor; divisor.Value() != 1 {
		t.Errorf("%s has the divisor %s", limit.Name, &divisor)
	}
}
