package plan

import (
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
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
	PullSecrets   []string
	AllowHostPath bool
}

// BindFlags declares the flags for the image.
func (o *Options) BindFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Image.Name, "agent-image", "localhost/inlay:dev", "image of the containers that Inlay adds to pods")
	flags.StringVar((*string)(&o.Image.PullPolicy), "agent-pull-policy", string(corev1.PullIfNotPresent), "pull policy of that image")
	flags.StringSliceVar(&o.PullSecrets, "agent-pull-secrets", nil, "pull secrets, in each pod's own namespace, to add along with that image")
}
