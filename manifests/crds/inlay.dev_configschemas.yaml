---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: configschemas.inlay.dev
spec:
  group: inlay.dev
  names:
    categories:
    - inlay
    kind: ConfigSchema
    listKind: ConfigSchemaList
    plural: configschemas
    singular: configschema
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.options
      name: Options
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ConfigSchema describes the options of one program. `inlay schema
          import` makes one.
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
            description: Spec holds the options.
            properties:
              data:
                description: |-
                  Data holds the options from oslo-config-generator's output, or a JSON Schema, as versioned JSON
                  compressed with gzip. `inlay explain` reads it.
                format: byte
                type: string
              options:
                description: Options is the number of options, for display.
                format: int32
                type: integer
            required:
            - data
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
