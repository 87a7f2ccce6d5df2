# Kratix's Destination, with any content.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: destinations.platform.kratix.io
spec:
  group: platform.kratix.io
  scope: Cluster
  names: {kind: Destination, plural: destinations}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
