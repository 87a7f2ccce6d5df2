// Package v1alpha1 is Inlay's API: PodConfig, ConfigSchema and ZuulTenantConfig,
// and the labels and annotations through which users and Inlay mark other objects.
//
// +kubebuilder:object:generate=true
// +groupName=inlay.dev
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
	ConfigSchemaKind     = "ConfigSchema"
	ZuulTenantConfigKind = "ZuulTenantConfig"
)

// AddToScheme registers the kinds of this API.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion,
		&PodConfig{}, &PodConfigList{},
		&ConfigSchema{}, &ConfigSchemaList{},
		&ZuulTenantConfig{}, &ZuulTenantConfigList{},
	)
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
