package main

import (
	"context"
	"encoding/json"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// fixedPatch makes the defaulter's edits to the sample pod.
const fixedPatch = `[
{"op":"add","path":"/spec/volumes/-",
  "value":{"name":"inlay-ca","configMap":{"name":"corp-ca"}}},
{"op":"add","path":"/spec/volumes/-",
  "value":{"name":"inlay-shop-conf","secret":{"secretName":"inlay-shop-conf","defaultMode":292}}},
{"op":"add","path":"/spec/volumes/-",
  "value":{"name":"inlay-policy","secret":{"secretName":"inlay-policy","defaultMode":292}}},
{"op":"replace","path":"/spec/containers/0/volumeMounts/3",
  "value":{"name":"inlay-shop-conf","mountPath":"/etc/shop/shop.conf","subPath":"content","readOnly":true}},
{"op":"replace","path":"/spec/containers/0/volumeMounts/6",
  "value":{"name":"inlay-policy","mountPath":"/etc/shop/policy.yaml","subPath":"content","readOnly":true}},
{"op":"add","path":"/spec/containers/0/volumeMounts/-",
  "value":{"name":"inlay-ca","mountPath":"/etc/ssl/corp","readOnly":true}},
{"op":"add","path":"/metadata/annotations/example.org~1injected","value":"true"}]`

// policy makes the same edits inside the API server, by the faster of a policy's two ways.
const policy = `
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: "add", path: "/spec/volumes/-", value: Object.spec.volumes{name: "inlay-ca",
          configMap: Object.spec.volumes.configMap{name: "corp-ca"}}},
          JSONPatch{op: "add", path: "/spec/volumes/-", value: Object.spec.volumes{name: "inlay-shop-conf",
          secret: Object.spec.volumes.secret{secretName: "inlay-shop-conf", defaultMode: 292}}},
          JSONPatch{op: "add", path: "/spec/volumes/-", value: Object.spec.volumes{name: "inlay-policy",
          secret: Object.spec.volumes.secret{secretName: "inlay-policy", defaultMode: 292}}},
          JSONPatch{op: "replace", path: "/spec/containers/0/volumeMounts/3",
          value: Object.spec.containers.volumeMounts{name: "inlay-shop-conf",
          mountPath: "/etc/shop/shop.conf", subPath: "content", readOnly: true}},
          JSONPatch{op: "replace", path: "/spec/containers/0/volumeMounts/6",
          value: Object.spec.containers.volumeMounts{name: "inlay-policy",
          mountPath: "/etc/shop/policy.yaml", subPath: "content", readOnly: true}},
          JSONPatch{op: "add", path: "/spec/containers/0/volumeMounts/-",
          value: Object.spec.containers.volumeMounts{name: "inlay-ca", mountPath: "/etc/ssl/corp", readOnly: true}},
          JSONPatch{op: "add", path: "/metadata/annotations/example.org~1injected", value: "true"}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s}
`

const baselineWebhook = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
  - name: baseline.example.org
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {url: "%[2]s", caBundle: "%[3]s"}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
`

// registeredLikeInlay returns those of Inlay's webhooks that have match conditions, pointed at the fixed patch.
// That shows how much of Inlay's cost is the API server's evaluation of the conditions.
func (b *bench) registeredLikeInlay(ctx context.Context, namespace string) (string, error) {
	var inlays, baseline admissionv1.MutatingWebhookConfiguration
	if err := b.server.Client.Get(ctx, client.ObjectKey{Name: "inlay"}, &inlays); err != nil {
		return "", err
	}
	baseline.SetGroupVersionKind(admissionv1.SchemeGroupVersion.WithKind("MutatingWebhookConfiguration"))
	baseline.Name = namespace
	for _, w := range inlays.Webhooks {
		if len(w.MatchConditions) == 0 {
			continue
		}
		w.ClientConfig = admissionv1.WebhookClientConfig{URL: new(b.baseline.url + "/fixed"), CABundle: b.inlay.CA}
		w.NamespaceSelector = metav1.SetAsLabelSelector(map[string]string{corev1.LabelMetadataName: namespace})
		w.ObjectSelector = nil
		baseline.Webhooks = append(baseline.Webhooks, w)
	}
	manifest, err := json.Marshal(baseline)
	return string(manifest), err
}
