package store

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
)

// SetEnforced puts the label on a namespace under which its pods wait for Inlay, or takes it off.
func SetEnforced(ctx context.Context, api client.Client, namespace string, enforced bool) error {
	value := "null"
	if enforced {
		value = `"true"`
	}
	return patchNamespace(ctx, api, namespace, fmt.Sprintf(`{"labels":{%q:%s}}`, v1alpha1.EnforcedLabel, value))
}

// SetSelections notes on a namespace which ClusterPodConfigs have selected it.
func SetSelections(ctx context.Context, api client.Client, namespace string, selections inputs.Selections) error {
	var value *string
	if len(selections) > 0 {
		text, _ := json.Marshal(selections) // Strings always encode.
		value = new(string(text))
	}
	annotations, _ := json.Marshal(map[string]*string{v1alpha1.SelectedByAnnotation: value})
	return patchNamespace(ctx, api, namespace, fmt.Sprintf(`{"annotations":%s}`, annotations))
}

// RemoveRolloutsAnnotation takes format version 1's memory of restarts off a namespace.
func RemoveRolloutsAnnotation(ctx context.Context, api client.Client, namespace string) error {
	return patchNamespace(ctx, api, namespace, fmt.Sprintf(`{"annotations":{%q:null}}`, v1alpha1.RolloutsAnnotation))
}

func patchNamespace(ctx context.Context, api client.Client, name, metadata string) error {
	namespace := inputs.MetadataOf(inputs.NamespaceKind)
	namespace.Name = name
	patch := client.RawPatch(types.MergePatchType, []byte(`{"metadata":`+metadata+`}`))
	if err := api.Patch(ctx, namespace, patch); err != nil {
		return fmt.Errorf("patching namespace %q: %w", name, err)
	}
	return nil
}
