package admit

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
)

// maxTemplates is how many checked templates are remembered. One that is forgotten is checked again.
const maxTemplates = 20_000

// Admitter answers for the pods of every namespace.
type Admitter struct {
	cache   *inputs.Cache
	options *plan.Options
	// checked has the templates of which a pod has been checked against the API server.
	checked *lru.Cache
	plain   *plainTemplates
}

// templateKey is a digest of a namespace and a template's ID, which a made-up review can make of any length.
type templateKey [sha256.Size]byte

// New returns an admitter. The cache must not have been started yet.
func New(cache *inputs.Cache, options *plan.Options) *Admitter {
	a := &Admitter{cache: cache, options: options, checked: lru.New(maxTemplates), plain: newPlainTemplates()}
	cache.OnEvent(a.plain.handle)
	return a
}

// Request is a pod that is being created.
type Request struct {
	Namespace string
	Pod       *plan.Pod
	DryRun    bool
	// Unenforced is true if the API server has found the namespace without its label, and so with no config of its own.
	Unenforced bool
}

// Answer is what the API server is told.
type Answer struct {
	// Refusal is empty if the pod is admitted.
	Refusal  string
	Warnings []string
	Patch    []byte
}

// Admit plans a pod, and stores the files that it gets unless this is a dry run.
func (a *Admitter) Admit(ctx context.Context, req *Request) Answer {
	if req.Pod.Metadata.Exempt() {
		return Answer{}
	}
	answer, err := a.admit(ctx, req)
	if err != nil {
		return a.failed(ctx, req, err)
	}
	return answer
}

func (a *Admitter) admit(ctx context.Context, req *Request) (Answer, error) {
	view := a.cache.View(ctx, req.Namespace)
	o, err := a.plan(view, req.Pod)
	if err != nil {
		return Answer{}, err
	}
	current, err := a.confirm(view, req, o)
	if err != nil {
		return Answer{}, err
	}
	if !current {
		view = a.cache.LiveView(ctx, req.Namespace)
		if o, err = a.plan(view, req.Pod); err != nil {
			return Answer{}, err
		}
	}

	switch {
	case o.Findings.Refused():
		return Answer{Refusal: o.Findings.Refusal()}, nil
	case o.Outcome == nil:
		return Answer{Warnings: o.Findings.Warnings()}, nil
	}
	if err := store.SaveRevisions(view, o.Outcome, req.DryRun); err != nil {
		return Answer{}, err
	}
	return Answer{Patch: o.Patch(), Warnings: o.Findings.Warnings()}, nil
}

// confirm reports whether what was planned from watched state can stand.
func (a *Admitter) confirm(view *inputs.View, req *Request, o outcome) (bool, error) {
	metadata := &req.Pod.Metadata
	id := inputs.TemplateID(metadata.Controller(), metadata.Labels)
	template := templateKey(sha256.Sum256([]byte(req.Namespace + "/" + id)))
	catalog, err := view.Catalog()
	if err != nil {
		return false, err
	}
	_, checked := a.checked.Get(template)
	confirm := view.Confirm
	switch {
	case o.Findings.Refused(): // What it lacks may have been created a moment ago.
	case checked:
		return true, nil
	case req.Unenforced && len(catalog.Written.All()) == 0:
		confirm = view.ConfirmClusterWide
	}
	current, err := confirm()
	if current && id != "" && !req.DryRun && !view.IsLive() {
		a.checked.Add(template, nil)
	}
	return current, err
}

// outcome is what a pod gets. Outcome is nil if the pod is left as it is.
type outcome struct {
	*inject.Outcome
	Findings podconfig.Findings
}

// plan reads all that the pod's answer depends on through the view, and writes nothing.
func (a *Admitter) plan(view *inputs.View, pod *plan.Pod) (outcome, error) {
	catalog, err := view.Catalog()
	if err != nil {
		return outcome{}, err
	}
	if findings := withoutVersion(catalog, &pod.Metadata); len(findings) > 0 && pod.Metadata.Annotation() != "" {
		return outcome{Findings: findings}, nil
	}
	configs, err := a.configsFor(view, catalog, &pod.Metadata)
	if err != nil || !configs.MayAffect(&pod.Metadata) {
		return outcome{}, err
	}
	o, err := view.Plan(pod, configs, view, a.options)
	// An old version's Secret may be long gone, and a pod on the newest version is better than none.
	if err == nil && o.Findings.Refused() && configs != catalog.Newest {
		o, err = view.Plan(pod, catalog.Newest, view, a.options)
	}
	if err != nil {
		return outcome{}, err
	}
	if o.Findings.Refused() {
		return outcome{Findings: explainRefusal(catalog, &pod.Metadata, o.Findings)}, nil
	}
	return outcome{o, o.Findings}, store.SaveRevisions(view, o, true)
}

// withoutVersion warns of the configs in a pod's record that Inlay knows nothing of. Such a pod comes from
// a backup whose configs are not back yet, and keeps what it has.
func withoutVersion(catalog *inputs.Catalog, pod *plan.Metadata) podconfig.Findings {
	record := plan.ParseRecord(pod.Annotation())
	if record == nil {
		return nil
	}
	var findings podconfig.Findings
	for _, c := range record.Configs {
		if catalog.History(c.Key) == nil && catalog.Written.Get(c.Key) == nil {
			findings.Warn(c.Key, "metadata.name", "does not exist in this namespace, so the pod keeps what it has")
		}
	}
	return findings
}

// explainRefusal says so if the config that a pod requires exists, but has no version to give.
func explainRefusal(catalog *inputs.Catalog, pod *plan.Metadata, findings podconfig.Findings) podconfig.Findings {
	required := catalog.Written.Required(pod.Labels[v1alpha1.RequireLabel])
	if required == nil || catalog.Newest.Get(required.Key) != nil {
		return findings
	}
	var failed podconfig.Findings
	failed.Refuse(required.Key, "spec",
		"the pod requires this config, whose every version has failed; see `inlay rollout status`")
	return failed
}

// failed is the answer when the API server gave none. Only a pod that is meant to get a config is refused.
func (a *Admitter) failed(ctx context.Context, req *Request, err error) Answer {
	podLabels := req.Pod.Metadata.Labels
	var names []string
	if view := a.cache.View(ctx, req.Namespace); !view.IsLive() {
		catalog, _ := view.Catalog() // A watch returns no error.
		for _, c := range slices.DeleteFunc(catalog.Newest.Matching(podLabels), (*plan.Config).Preview) {
			names = append(names, c.Key.String())
		}
	} else if !req.Unenforced {
		names = append(names, "this namespace's configs")
	}
	if required := podLabels[v1alpha1.RequireLabel]; len(names) == 0 && required != "" {
		names = append(names, podconfig.KeyOf(required).String())
	}
	if len(names) == 0 {
		log.FromContext(ctx).Error(err, "Admitting a pod that no known config selects", "namespace", req.Namespace)
		return Answer{}
	}
	return Answer{
		Refusal: fmt.Sprintf("%s: %v; the pod can be created once that is mended", strings.Join(names, ", "), err),
	}
}
