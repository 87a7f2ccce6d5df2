package survey

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/revision"
)

// maxTried is how many groups a write is tried on, so that the answer comes within the API server's deadline.
const maxTried = 64

// Write is the writing of a config, which is tried on the pods that it concerns before it is let through.
type Write struct {
	Live      client.Client
	View      *revision.View
	Options   *plan.Options
	Namespace string
	DryRun    bool

	config        *plan.Config
	before, after *plan.Configs
}

// Judge returns every reason to refuse the config, and every warning.
func (w *Write) Judge(ctx context.Context, c *plan.Config) (podconfig.Findings, error) {
	var err error
	if w.before, err = w.View.Configs(); err != nil {
		return nil, err
	}
	w.config, w.after = c, w.before.With(c.Active())
	groups, err := w.concerned(ctx)
	if err != nil {
		return nil, err
	}

	var findings podconfig.Findings
	old := w.before.Get(c.Key)
	if i := slices.IndexFunc(groups, w.has); c.Preview() && old != nil && !old.Preview() && i >= 0 {
		findings.Refuse(c.Key, "preview", fmt.Sprintf(
			"%s would lose this config; to preview an edit, use `inlay diff`, or a second PodConfig with a higher priority", groups[i]))
	}
	if len(groups) > maxTried {
		findings.Warn(c.Key, "selector", fmt.Sprintf("tried on the first %d of %d different pods; its status will tell of the rest", maxTried, len(groups)))
		groups = groups[:maxTried]
	}
	if groups, _, err = Load(ctx, w.Live, groups, nil); err != nil {
		return nil, err
	}

	outcomes, found, err := w.tryAll(ctx, groups)
	if err != nil {
		return nil, err
	}
	alone, err := w.View.CheckUnusedFiles(c, w.after, outcomes, w.View, w.Options)
	if err != nil {
		return nil, err
	}
	if len(groups) == 0 && !alone.Refused() {
		if err := w.tryOnExample(ctx, &alone); err != nil {
			return nil, err
		}
	}
	findings.Add(found.DowngradeToWarnings(func(f podconfig.Finding) bool { return f.Missing && (w.DryRun || c.Preview()) })...)
	findings.Add(alone.DowngradeToWarnings(func(f podconfig.Finding) bool { return f.Missing })...)
	return findings, nil
}

func (w *Write) has(g *Group) bool {
	_, ok := plan.ParseRecord(g.key.record).Config(w.config.Key)
	return ok
}

// concerned returns the groups that the config chooses, or chose before this write.
func (w *Write) concerned(ctx context.Context) ([]*Group, error) {
	selectors := []labels.Selector{w.config.Selector}
	if old := w.before.Get(w.config.Key); old != nil && old.Selector.String() != w.config.Selector.String() {
		selectors = append(selectors, old.Selector)
	}
	if requiring, err := labels.ValidatedSelectorFromSet(labels.Set{v1alpha1.RequireLabel: w.config.Meta.Name}); err == nil {
		selectors = append(selectors, requiring)
	}

	var pods []metav1.PartialObjectMetadata
	seen := map[types.UID]bool{}
	for _, selector := range selectors {
		if labels.MatchesNothing(selector) {
			continue
		}
		listed, err := ListPods(ctx, w.Live, w.Namespace, selector)
		if err != nil {
			return nil, err
		}
		for _, pod := range listed {
			if !seen[pod.UID] {
				seen[pod.UID], pods = true, append(pods, pod)
			}
		}
	}
	return Groups(pods, w.after), nil
}

func (w *Write) tryAll(ctx context.Context, groups []*Group) ([]*inject.Outcome, podconfig.Findings, error) {
	outcomes, each := make([]*inject.Outcome, len(groups)), make([]podconfig.Findings, len(groups))
	var trials errgroup.Group
	trials.SetLimit(parallelReads)
	for i, g := range groups {
		trials.Go(func() (err error) {
			outcomes[i], each[i], err = w.try(ctx, g)
			return err
		})
	}
	err := trials.Wait()
	var findings podconfig.Findings
	findings.Add(slices.Concat(each...)...)
	return outcomes, findings, err
}

func (w *Write) try(ctx context.Context, g *Group) (*inject.Outcome, podconfig.Findings, error) {
	o, err := w.View.Lint(g.Pod, w.after, w.View, w.Options)
	if err != nil {
		return nil, nil, err
	}
	if o.Findings.Refused() {
		// A fault that another config has already, or an input that has gone, is not this write's doing.
		was, err := w.View.Plan(g.Pod, w.before, w.View, w.Options)
		if err != nil {
			return nil, nil, err
		}
		had := sets.New(was.Findings...)
		return o, o.Findings.DowngradeToWarnings(func(f podconfig.Finding) bool { return (f.Config != w.config.Key || f.Missing) && had.Has(f) }), nil
	}

	findings := append(o.About(w.config.Key), o.MissingRefs.Where(func(f podconfig.Finding) bool { return f.Config == w.config.Key })...)
	sample, err := g.Sample(ctx, w.Live)
	if sample == nil {
		return o, findings, err
	}
	refusal, err := w.refusalOf(ctx, sample, w.after)
	if Refusal(refusal) == "" {
		return o, findings, err
	}
	if already, err := w.refusalOf(ctx, sample, w.before); err != nil || Refusal(already) == Refusal(refusal) {
		return o, findings, err
	}
	findings.Refuse(w.config.Key, "spec", fmt.Sprintf("%s could not be created again: %s", g, Refusal(refusal)))
	return o, findings, nil
}

// refusalOf returns the API server's refusal of a pod under some configs, or nil.
func (w *Write) refusalOf(ctx context.Context, pod *corev1.Pod, configs *plan.Configs) (refusal, err error) {
	data, view, err := Encode(pod)
	if err != nil {
		return nil, err
	}
	o, err := w.View.Plan(view, configs, w.View, w.Options)
	if err != nil || o.Findings.Refused() {
		return nil, err
	}
	err = TryPatched(ctx, w.Live, data, o.Patch())
	if Refusal(err) != "" {
		return err, nil
	}
	return nil, err
}

// tryOnExample has the API server validate the mounts and variables of a config that selects no pod yet.
func (w *Write) tryOnExample(ctx context.Context, findings *podconfig.Findings) error {
	spec := w.config.Spec
	if spec == nil || len(spec.Mounts)+len(spec.Env) == 0 {
		return nil
	}
	example := &v1alpha1.PodConfig{Spec: *spec.DeepCopy()}
	example.Spec = v1alpha1.PodConfigSpec{Selector: &metav1.LabelSelector{}, Mounts: example.Spec.Mounts, Env: example.Spec.Env}
	for i := range example.Spec.Mounts {
		example.Spec.Mounts[i].Containers = nil
		example.Spec.Mounts[i].MountPath = "/" + example.Spec.Mounts[i].Name
	}
	for i := range example.Spec.Env {
		example.Spec.Env[i].Containers = nil
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "example", Image: w.Options.Image.Name}}}}
	pod.Namespace = w.Namespace

	// Only invalid fields count: a policy that forbids this pod may well allow the real ones.
	refusal, err := w.refusalOf(ctx, pod, plan.NewConfigs(plan.Compile(example)))
	if apierrors.IsInvalid(refusal) {
		findings.Refuse(w.config.Key, "spec", "no pod could be created with these mounts and variables: "+Refusal(refusal))
	}
	return err
}
