package v1alpha1

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ZuulTenantConfig says where Zuul's tenant file comes from and which schedulers load it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=inlay,shortName=ztc
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Outcome",type=string,JSONPath=`.status.lastRun.outcome`
// +kubebuilder:printcolumn:name="Tenants",type=integer,JSONPath=`.status.applied.tenants`
// +kubebuilder:printcolumn:name="Projects",type=integer,JSONPath=`.status.applied.projects`
// +kubebuilder:printcolumn:name="Last run",type=date,JSONPath=`.status.lastRun.time`
// +kubebuilder:printcolumn:name="Commit",type=string,JSONPath=`.status.applied.commit`,priority=1
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ZuulTenantConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the repository and the schedulers.
	Spec ZuulTenantConfigSpec `json:"spec"`

	// Status describes the last run.
	// +optional
	Status ZuulTenantConfigStatus `json:"status,omitzero"`
}

// ZuulTenantConfigList is a list of ZuulTenantConfigs.
//
// +kubebuilder:object:root=true
type ZuulTenantConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ZuulTenantConfig `json:"items"`
}

// ZuulTenantConfigSpec names the repository and the schedulers.
type ZuulTenantConfigSpec struct {
	// Selector chooses the scheduler pods in this namespace. It may not be empty.
	Selector metav1.LabelSelector `json:"selector"`

	// Container is the scheduler's container. The default is the one named
	// zuul-scheduler or scheduler, or else the pod's only container.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Container string `json:"container,omitempty"`

	// Path is where the scheduler reads its tenant file: tenant_config in zuul.conf.
	// Its directory must be on a volume.
	// +optional
	// +kubebuilder:default="/var/lib/zuul/main.yaml"
	// +kubebuilder:validation:MaxLength=1024
	Path string `json:"path,omitempty"`

	// Socket is the scheduler's command socket: command_socket in zuul.conf.
	// +optional
	// +kubebuilder:default="/var/lib/zuul/scheduler.socket"
	// +kubebuilder:validation:MaxLength=107
	Socket string `json:"socket,omitempty"`

	// Git is the config repository.
	Git GitSource `json:"git"`

	// GatewayURL is the public address of this Software Factory deployment.
	// +optional
	// +kubebuilder:validation:MaxLength=2048
	GatewayURL string `json:"gatewayURL,omitempty"`

	// DefaultTenant takes the projects that name no tenant.
	// +optional
	// +kubebuilder:default=local
	// +kubebuilder:validation:MaxLength=253
	DefaultTenant string `json:"defaultTenant,omitempty"`

	// Reconfigure is the kind of reconfiguration that a change triggers.
	// Smart reloads the tenants that changed, and Full reloads them all.
	// +optional
	// +kubebuilder:default=Smart
	Reconfigure Reconfigure `json:"reconfigure,omitempty"`

	// WebURL is zuul-web's address, used to learn the connections and what Zuul runs, and to confirm results.
	// +optional
	// +kubebuilder:validation:MaxLength=2048
	WebURL string `json:"webURL,omitempty"`

	// WebSecretRef names a Secret in this namespace whose key "token" is a bearer token
	// for zuul-web. It is needed where access rules are set.
	// +optional
	WebSecretRef *corev1.LocalObjectReference `json:"webSecretRef,omitempty"`

	// ExtraTenants are fixed items of the tenant file, put before the generated ones.
	// +optional
	// +listType=atomic
	ExtraTenants []runtime.RawExtension `json:"extraTenants,omitempty"`

	// AllowKeys are keys that the check accepts although it does not know them.
	// +optional
	// +listType=set
	AllowKeys []string `json:"allowKeys,omitempty"`

	// AnsibleVersions are the versions that this build of Zuul supports. The default is 8, 9, 11 and 13.
	// +optional
	// +listType=set
	AnsibleVersions []string `json:"ansibleVersions,omitempty"`
}

// WithDefaults returns the spec as the API server would store it, for specs read from files.
func (s ZuulTenantConfigSpec) WithDefaults() ZuulTenantConfigSpec {
	s.Path = cmp.Or(s.Path, "/var/lib/zuul/main.yaml")
	s.Socket = cmp.Or(s.Socket, "/var/lib/zuul/scheduler.socket")
	s.DefaultTenant = cmp.Or(s.DefaultTenant, "local")
	s.Reconfigure = cmp.Or(s.Reconfigure, ReconfigureSmart)
	return s
}

// Reconfigure is a kind of Zuul reconfiguration.
//
// +kubebuilder:validation:Enum=Smart;Full
type Reconfigure string

// The choices for Reconfigure.
const (
	ReconfigureSmart Reconfigure = "Smart"
	ReconfigureFull  Reconfigure = "Full"
)

// GitSource is a git repository.
type GitSource struct {
	// URL is the repository's HTTPS or SSH address, without a password.
	// Plain HTTP is accepted for a repository that needs no credentials.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	URL string `json:"url"`

	// Ref is a branch, tag or commit. The default is the remote's default branch.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Ref string `json:"ref,omitempty"`

	// SecretRef names a Secret in this namespace that holds the credentials. For HTTPS its keys are
	// username and password, or bearerToken, and ca.crt. For SSH they are identity
	// (or ssh-privatekey), known_hosts, and password if the key has one.
	// +optional
	SecretRef *corev1.LocalObjectReference `json:"secretRef,omitempty"`
}

// ZuulTenantConfigStatus describes the applied file and the last run.
type ZuulTenantConfigStatus struct {
	// ObservedGeneration is the generation of the spec that the last run used.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, and Reconciling or Stalled while they are true.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Applied is the last file that Zuul was seen to load.
	// +optional
	Applied *AppliedTenantFile `json:"applied,omitempty"`

	// LastRun is the last run that came to an end. Dry runs are not recorded.
	// +optional
	LastRun *UpdateRun `json:"lastRun,omitempty"`

	// LastSuccessTime is when a run last ended as Applied or Unchanged.
	// +optional
	LastSuccessTime *metav1.Time `json:"lastSuccessTime,omitempty"`
}

// AppliedTenantFile describes a tenant file that Zuul loaded.
type AppliedTenantFile struct {
	// Commit is the newest commit known to give this file.
	Commit string `json:"commit"`

	// Digest is the file's SHA-256, as sha256:<hex>.
	Digest string `json:"digest"`

	// Tenants counts the file's tenants.
	Tenants int32 `json:"tenants"`

	// Projects counts the projects of all tenants.
	Projects int32 `json:"projects"`

	// Time is when Zuul loaded it.
	Time metav1.Time `json:"time"`
}

// UpdateRun describes one run of config-update.
type UpdateRun struct {
	// Outcome is how the run ended.
	Outcome Outcome `json:"outcome"`

	// Commit is what the run fetched, if it came that far.
	// +optional
	Commit string `json:"commit,omitempty"`

	// Message says what happened, or why not.
	// +optional
	Message string `json:"message,omitempty"`

	// Time is when the run ended.
	Time metav1.Time `json:"time"`
}

// Outcome is how a run of config-update ended.
//
// +kubebuilder:validation:Enum=Applied;Unchanged;Superseded;Refused;Failed;RolledBack;Unconfirmed
type Outcome string

// The outcomes of a run.
const (
	// OutcomeApplied means that Zuul was seen to load the new file.
	OutcomeApplied Outcome = "Applied"
	// OutcomeUnchanged means that Zuul already had the file.
	OutcomeUnchanged Outcome = "Unchanged"
	// OutcomeSuperseded means that a newer commit had been applied.
	OutcomeSuperseded Outcome = "Superseded"
	// OutcomeRefused means that the repository gives no file that is safe to load. No scheduler was touched.
	OutcomeRefused Outcome = "Refused"
	// OutcomeFailed means that the run could not do its work, for example because git was down.
	OutcomeFailed Outcome = "Failed"
	// OutcomeRolledBack means that Zuul failed on the new file, or a tenant lost its pipelines,
	// and Zuul was seen to load the old one again.
	OutcomeRolledBack Outcome = "RolledBack"
	// OutcomeUnconfirmed means that nothing shows that Zuul loaded all of the file.
	// The next run reconfigures in full.
	OutcomeUnconfirmed Outcome = "Unconfirmed"
)
