package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "inlay.dev", Version: "v1alpha1"}

// The kinds of this API.
const (
	PodConfigKind        = "PodConfig"
	ClusterPodConfigKind = "ClusterPodConfig"
	ConfigSchemaKind     = "ConfigSchema"
	WorkloadStateKind    = "WorkloadState"
	ZuulTenantConfigKind = "ZuulTenantConfig"
)

// AddToScheme registers the kinds of this API.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion,
		&PodConfig{}, &PodConfigList{},
		&ClusterPodConfig{}, &ClusterPodConfigList{},
		&ConfigSchema{}, &ConfigSchemaList{},
		&WorkloadState{}, &WorkloadStateList{},
		&ZuulTenantConfig{}, &ZuulTenantConfigList{},
	)
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
