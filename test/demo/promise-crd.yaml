# Just enough for the API server to take Promises, since the demo has no Kratix.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: promises.platform.kratix.io
spec:
  group: platform.kratix.io
  scope: Cluster
  names: {kind: Promise, plural: promises}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
