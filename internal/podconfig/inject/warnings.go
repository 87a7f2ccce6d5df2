package inject

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/text"
)

// CheckPaths warns of each file of a config that changes a file which none of the selected pods has.
// outcomes are those of all the pods, because a file need not be in every one.
func CheckPaths(c *plan.Config, outcomes []*Outcome, src Source) (podconfig.Findings, error) {
	selected := slices.DeleteFunc(slices.Clone(outcomes), func(o *Outcome) bool {
		return o.Findings.Refused() || !o.Selected(c.Key)
	})
	if len(selected) == 0 {
		return nil, nil
	}
	var findings podconfig.Findings
	for _, name := range slices.Sorted(maps.Keys(c.Spec.Files)) {
		message, err := checkPath(c, name, selected, src)
		if err != nil {
			return nil, err
		}
		if message != "" {
			findings.Warn(c.Key, "files."+name+".path", message)
		}
	}
	return findings, nil
}

// checkPath returns the warning for one of a config's files, or "".
func checkPath(c *plan.Config, name string, outcomes []*Outcome, src Source) (string, error) {
	spec := c.Spec.Files[name]
	var mounted []string
	given, mayBeInImage := false, false
	for _, o := range outcomes {
		for _, f := range o.Files {
			if f.Spec.Path != spec.Path || !f.From(c.Key) {
				continue
			}
			if !f.Baseless() || f.Mounted() {
				return "", nil
			}
			paths, err := o.MountedPaths(f, src)
			if err != nil {
				return "", err
			}
			mounted = append(mounted, paths...)
			given, mayBeInImage = true, mayBeInImage || !f.InMountedDirectory()
		}
	}

	const ifNew = "for a new file, set base to {empty: true}"
	nearest, found := nearestPath(spec.Path, mounted)
	unwritten := slices.ContainsFunc(outcomes, func(o *Outcome) bool { return slices.Contains(o.Unwritten, spec.Path) })
	switch {
	case !given && !unwritten:
		return "", nil
	case !given:
		return fmt.Sprintf("no selected pod gets this file, because %s is in an emptyDir that no init container writes; %s",
			spec.Path, ifNew), nil
	case found:
		return fmt.Sprintf("no selected pod mounts %s; did you mean %s? If not: %s", spec.Path, nearest, ifNew), nil
	case mayBeInImage:
		return "", nil
	}
	return fmt.Sprintf("no selected pod has %s, so perhaps nothing reads it; %s", spec.Path, ifNew), nil
}

// nearestPath returns a path with the same name in another directory, or with nearly that name in the same one.
func nearestPath(file string, paths []string) (string, bool) {
	dir, name := path.Split(file)
	var siblings []string
	for _, other := range paths {
		otherDir, otherName := path.Split(other)
		if otherName == name {
			return other, true
		}
		if otherDir == dir {
			siblings = append(siblings, otherName)
		}
	}
	nearest, found := text.Nearest(name, siblings)
	return dir + nearest, found
}

// checkInitContainers warns of what follows when a config's files bring Inlay's image into pods.
func checkInitContainers(
	c *plan.Config, outcomes []*Outcome, src Source, options *plan.Options,
) (podconfig.Findings, error) {
	var findings podconfig.Findings
	usesImage := c.Sidecar != nil
	used := map[string]bool{}
	for _, o := range outcomes {
		for _, f := range o.Files {
			for _, l := range f.Layers {
				if l.Config != c.Key {
					continue
				}
				used[l.File] = true
				usesImage = usesImage || f.NeedsInitContainer()
				if f.AtStart && len(f.Containers) > 1 && len(c.Spec.Files[l.File].Containers) == 0 {
					findings.Warn(c.Key, "files."+l.File+".containers", fmt.Sprintf(
						"%s is rendered at start for each of %s; name those that read it",
						f.Spec.Path, strings.Join(f.Containers, ", ")))
				}
			}
		}
	}
	for name := range c.Spec.Files {
		usesImage = usesImage || !used[name] && c.MayNeedInitContainer(name)
	}
	if !usesImage {
		return findings, nil
	}
	for _, name := range options.PullSecrets {
		secret, err := src.Object(render.Secret, name)
		if err != nil {
			return nil, err
		}
		if secret == nil {
			findings.Warn(c.Key, "spec", fmt.Sprintf("pods may get a container from Inlay's image, "+
				"whose pull secret %q is not in this namespace; copy it here, or they may not start", name))
		}
	}
	return findings, nil
}

// checkFiles returns the warnings about a config's files that need all of its outcomes.
func checkFiles(c *plan.Config, outcomes []*Outcome, src Source, options *plan.Options) (podconfig.Findings, error) {
	paths, err := CheckPaths(c, outcomes, src)
	if err != nil {
		return nil, err
	}
	containers, err := checkInitContainers(c, outcomes, src, options)
	return append(paths, containers...), err
}
