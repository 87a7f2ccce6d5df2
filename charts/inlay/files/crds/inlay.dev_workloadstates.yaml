---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: workloadstates.inlay.dev
spec:
  group: inlay.dev
  names:
    kind: WorkloadState
    listKind: WorkloadStateList
    plural: workloadstates
    singular: workloadstate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.ownerReferences[0].name
      name: Workload
      type: string
    - jsonPath: .spec.update.method
      name: Method
      type: string
    - jsonPath: .spec.update.phase
      name: Phase
      type: string
    - jsonPath: .spec.update.started
      name: Started
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          WorkloadState is what Inlay remembers about one Deployment, StatefulSet or DaemonSet, which owns it.
          Its name is the workload's UID. Only Inlay writes it.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec holds the versions of the workload's templates, and
              its latest update.
            properties:
              current:
                description: Current is the template that the workload last had.
                type: string
              templates:
                additionalProperties:
                  additionalProperties:
                    type: string
                  description: Versions holds the hash of a version for each config,
                    by the config's name. A config that is absent does not apply.
                  type: object
                description: |-
                  Templates holds the versions that the pods of each template get. A template's key is its ReplicaSet's UID,
                  or the workload's UID and the hash of its revision.
                type: object
              undone:
                description: |-
                  Undone is a digest of the newest versions when someone took the workload back to an earlier template.
                  Inlay leaves the workload there until those change.
                type: string
              update:
                description: Update is the latest that Inlay started.
                properties:
                  conclusive:
                    description: Conclusive says that some pod to be changed was healthy
                      before, so that success vouches for the change.
                    type: boolean
                  configs:
                    description: Configs are those that the change came from.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  evict:
                    additionalProperties:
                      type: string
                    description: Evict holds the pods that Inlay must evict or delete
                      itself, by UID, each with its key in Unhealthy.
                    type: object
                  exchanges:
                    description: Exchanges counts the requests that a reload has made
                      of pods, and their answers.
                    format: int32
                    type: integer
                  failure:
                    description: Failure names the pod that failed, and the cause.
                    type: string
                  from:
                    description: From is the workload before the update, which a rollback
                      returns to.
                    properties:
                      template:
                        description: Template is its template, once that is known.
                        type: string
                      token:
                        description: Token is the value of the template's inlay.dev/restarted-for
                          annotation.
                        type: string
                      versions:
                        additionalProperties:
                          type: string
                        description: Versions are those that its pods get.
                        type: object
                    type: object
                  generation:
                    description: Generation is the workload's once its template has
                      been patched, and 0 before that.
                    format: int64
                    type: integer
                  method:
                    description: Method is how the pods get the change.
                    type: string
                  phase:
                    description: Phase is how far it has come.
                    type: string
                  proven:
                    description: Proven says that one pod has reloaded and stayed
                      healthy, so that the others may.
                    type: boolean
                  rollback:
                    description: Rollback says that it undoes a failed version.
                    type: boolean
                  since:
                    description: Since is when that count last changed.
                    format: date-time
                    type: string
                  started:
                    description: Started is when it began.
                    format: date-time
                    type: string
                  to:
                    description: To is the workload after the update.
                    properties:
                      template:
                        description: Template is its template, once that is known.
                        type: string
                      token:
                        description: Token is the value of the template's inlay.dev/restarted-for
                          annotation.
                        type: string
                      versions:
                        additionalProperties:
                          type: string
                        description: Versions are those that its pods get.
                        type: object
                    type: object
                  tried:
                    additionalProperties:
                      type: string
                    description: Tried are the versions of those configs that it tries.
                      One that takes a config away is not among To's.
                    type: object
                  unhealthy:
                    additionalProperties:
                      format: int32
                      type: integer
                    description: |-
                      Unhealthy counts the pods that were not ready before: by node for a DaemonSet, by name for a StatefulSet,
                      and all together for a Deployment. Their replacements may fail without failing the update.
                    type: object
                  wanted:
                    description: Wanted are digests of what the changed pods are to
                      get.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - from
                - method
                - phase
                - started
                - to
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
