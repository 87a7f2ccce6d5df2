// Package v1alpha1 is Inlay's API: its resources, and the labels and annotations through which
// users and Inlay mark other objects.
//
// +kubebuilder:object:generate=true
// +groupName=inlay.dev
package v1alpha1
