package plan

import (
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// Image is Inlay's image.
type Image struct {
	Name       string
	PullPolicy corev1.PullPolicy
}

// Options are the settings of an installation.
type Options struct {
	// Image holds inlay-agent.
	Image Image
	// PullSecrets are added to a pod that gets a container from Image.
	PullSecrets []string
	// Resources, if set, are given to every added container. Otherwise they are fitted to the pod.
	Resources     corev1.ResourceRequirements
	AllowHostPath bool
	// Bases stand in, by path, for the files that only a running pod can read. Offline commands set them.
	Bases map[string]Base
}

func (o *Options) hasResources() bool {
	return len(o.Resources.Requests)+len(o.Resources.Limits) > 0
}

// BindFlags declares the flags for the containers that Inlay adds.
func (o *Options) BindFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Image.Name, "agent-image", "localhost/inlay:dev",
		"image of the containers that Inlay adds to pods")
	flags.StringVar((*string)(&o.Image.PullPolicy), "agent-pull-policy", string(corev1.PullIfNotPresent),
		"pull policy of that image")
	flags.StringSliceVar(&o.PullSecrets, "agent-pull-secrets", nil,
		"pull secrets, in each pod's own namespace, to add along with that image")
	flags.Func("agent-resources", "requests and limits of those containers, as `JSON` (default: fitted to each pod)",
		func(text string) error { return yaml.UnmarshalStrict([]byte(text), &o.Resources) })
}
