---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: zuultenantconfigs.inlay.dev
spec:
  group: inlay.dev
  names:
    categories:
    - inlay
    kind: ZuulTenantConfig
    listKind: ZuulTenantConfigList
    plural: zuultenantconfigs
    shortNames:
    - ztc
    singular: zuultenantconfig
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.lastRun.outcome
      name: Outcome
      type: string
    - jsonPath: .status.applied.tenants
      name: Tenants
      type: integer
    - jsonPath: .status.applied.projects
      name: Projects
      type: integer
    - jsonPath: .status.lastRun.time
      name: Last run
      type: date
    - jsonPath: .status.applied.commit
      name: Commit
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ZuulTenantConfig says where Zuul's tenant file comes from and
          which schedulers load it.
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
            description: Spec names the repository and the schedulers.
            properties:
              allowKeys:
                description: AllowKeys are keys that the check accepts although it
                  does not know them.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: set
              ansibleVersions:
                description: AnsibleVersions are the versions that this build of Zuul
                  supports. The default is 8, 9, 11 and 13.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: set
              container:
                description: |-
                  Container is the scheduler's container. The default is the one named
                  zuul-scheduler or scheduler, or else the pod's only container.
                maxLength: 63
                type: string
              defaultTenant:
                default: local
                description: DefaultTenant takes the projects that name no tenant.
                maxLength: 253
                type: string
              extraTenants:
                description: ExtraTenants are fixed items of the tenant file, put
                  before the generated ones.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
                x-kubernetes-list-type: atomic
              gatewayURL:
                description: GatewayURL is the public address of this Software Factory
                  deployment.
                maxLength: 2048
                type: string
              git:
                description: Git is the config repository.
                properties:
                  ref:
                    description: Ref is a branch, tag or commit. The default is the
                      remote's default branch.
                    maxLength: 1024
                    type: string
                  secretRef:
                    description: |-
                      SecretRef names a Secret in this namespace that holds the credentials. For HTTPS its keys are
                      username and password, or bearerToken, and ca.crt. For SSH they are identity
                      (or ssh-privatekey), known_hosts, and password if the key has one.
                    properties:
                      name:
                        default: ""
                        description: |-
                          Name of the referent.
                          This field is effectively required, but due to backwards compatibility is
                          allowed to be empty. Instances of this type with an empty value here are
                          almost certainly wrong.
                          More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                        type: string
                    type: object
                    x-kubernetes-map-type: atomic
                  url:
                    description: |-
                      URL is the repository's HTTPS or SSH address, without a password.
                      Plain HTTP is accepted for a repository that needs no credentials.
                    maxLength: 2048
                    minLength: 1
                    type: string
                required:
                - url
                type: object
              path:
                default: /var/lib/zuul/main.yaml
                description: |-
                  Path is where the scheduler reads its tenant file: tenant_config in zuul.conf.
                  Its directory must be on a volume.
                maxLength: 1024
                type: string
              reconfigure:
                default: Smart
                description: |-
                  Reconfigure is the kind of reconfiguration that a change triggers.
                  Smart reloads the tenants that changed, and Full reloads them all.
                enum:
                - Smart
                - Full
                type: string
              selector:
                description: Selector chooses the scheduler pods in this namespace.
                  It may not be empty.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              socket:
                default: /var/lib/zuul/scheduler.socket
                description: 'Socket is the scheduler''s command socket: command_socket
                  in zuul.conf.'
                maxLength: 107
                type: string
              webSecretRef:
                description: |-
                  WebSecretRef names a Secret in this namespace whose key "token" is a bearer token
                  for zuul-web. It is needed where access rules are set.
                properties:
                  name:
                    default: ""
                    description: |-
                      Name of the referent.
                      This field is effectively required, but due to backwards compatibility is
                      allowed to be empty. Instances of this type with an empty value here are
                      almost certainly wrong.
                      More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              webURL:
                description: WebURL is zuul-web's address, used to learn the connections
                  and what Zuul runs, and to confirm results.
                maxLength: 2048
                type: string
            required:
            - git
            - selector
            type: object
          status:
            description: Status describes the last run.
            properties:
              applied:
                description: Applied is the last file that Zuul was seen to load.
                properties:
                  commit:
                    description: Commit is the newest commit known to give this file.
                    type: string
                  digest:
                    description: Digest is the file's SHA-256, as sha256:<hex>.
                    type: string
                  projects:
                    description: Projects counts the projects of all tenants.
                    format: int32
                    type: integer
                  tenants:
                    description: Tenants counts the file's tenants.
                    format: int32
                    type: integer
                  time:
                    description: Time is when Zuul loaded it.
                    format: date-time
                    type: string
                required:
                - commit
                - digest
                - projects
                - tenants
                - time
                type: object
              conditions:
                description: Conditions are Ready, and Reconciling or Stalled while
                  they are true.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lastRun:
                description: LastRun is the last run that came to an end. Dry runs
                  are not recorded.
                properties:
                  commit:
                    description: Commit is what the run fetched, if it came that far.
                    type: string
                  message:
                    description: Message says what happened, or why not.
                    type: string
                  outcome:
                    description: Outcome is how the run ended.
                    enum:
                    - Applied
                    - Unchanged
                    - Superseded
                    - Refused
                    - Failed
                    - RolledBack
                    - Unconfirmed
                    type: string
                  time:
                    description: Time is when the run ended.
                    format: date-time
                    type: string
                required:
                - outcome
                - time
                type: object
              lastSuccessTime:
                description: LastSuccessTime is when a run last ended as Applied or
                  Unchanged.
                format: date-time
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  the last run used.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
