package effective

import (
	"fmt"
	"path"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/deferred"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// running returns a pod that has been admitted. Its values are those in its rendered Secrets. To tell where each
// came from, the files are rendered again from configs, which should be the versions that the pod has.
func running(pod *plan.Pod, configs *plan.Configs, src inject.Source) (*Pod, error) {
	record := plan.ParseRecord(pod.Metadata.Annotation())
	if record == nil {
		return new(Pod), nil
	}
	// The files do not depend on an installation's settings.
	o, err := new(inject.Renderer).Lint(pod, configs, src, &plan.Options{AllowHostPath: true})
	if err != nil {
		return nil, err
	}
	again, err := planned(o, src)
	if err != nil {
		return nil, err
	}

	p := &Pod{
		// The pod is running, whatever would now be refused.
		Findings: o.Findings.DowngradeToWarnings(podconfig.Finding.IsRefusal).Distinct(),
		view:     func(container string) *plan.View { return plan.ViewOf(pod, container, src) },
		versions: map[podconfig.Key]int64{},
	}
	for _, recorded := range record.Files {
		if !path.IsAbs(recorded.Path) || len(recorded.Containers) == 0 {
			continue // It is a snapshot of a variable or a mount.
		}
		f := &givenFile{path: recorded.Path, format: render.FormatFromName(recorded.Path)}
		i := slices.IndexFunc(again.files, func(f *givenFile) bool {
			return f.path == recorded.Path && f.isIn(recorded.Containers[0])
		})
		if i >= 0 {
			f = new(*again.files[i])
		}
		f.containers = recorded.Containers
		if f.revision != recorded.Revision {
			if err := f.readStored(recorded.Revision, src); err != nil {
				return nil, err
			}
		}
		p.files = append(p.files, f)
	}
	return p, nil
}

// readStored reads the rendered Secret of a file that would now be rendered otherwise.
func (f *givenFile) readStored(revision string, src inject.Source) error {
	secret, err := src.Object(render.Secret, revision)
	if err != nil {
		return err
	}
	if secret == nil {
		return fmt.Errorf("the pod's %s is in Secret %q, which does not exist", f.path, revision)
	}
	content := secret.Data[plan.ContentKey]
	// For a file that is rendered at start, the Secret holds the configs' own layers.
	if in, err := deferred.Decode(content); err == nil {
		in.BaseUnknown = true
		f.planned = new(render.File(in))
		f.format, f.atStart = f.planned.Format, true
		return nil
	}
	if f.planned != nil && f.planned.SameSettings(content) {
		return nil
	}
	f.stored = new(render.Stored(content, true))
	if f.format == "" {
		f.format = v1alpha1.FormatRaw
	}
	f.stored.Format = f.format
	return nil
}
