image:
  # Repository of the image that holds inlay, config-update and inlay-agent.
  repository: localhost/inlay
  # Tag. Empty means the chart's appVersion.
  tag: ""
  # Digest (`sha256:…`), to pin the image.
  digest: ""
  # Pull policy, for Inlay and for the agent that it adds to pods.
  pullPolicy: IfNotPresent
  # Names of pull Secrets. Pods that get the agent need them in their own namespace too.
  pullSecrets: []

agent:
  # Requests and limits of every container that Inlay adds to pods. Empty fits them to each pod's own containers.
  resources: {}

# The only namespaces that Inlay works in, with a Role in each. They must exist. Empty means all, with a ClusterRole.
namespaces: []

podConfigs:
  # Inject PodConfigs.
  enabled: true
  # Let a PodConfig mount a `hostPath`.
  allowHostPath: false
  # How long a revision stays after its last use.
  revisionTTL: 10m

zuul:
  # Add the agent to the schedulers that a ZuulTenantConfig selects.
  enabled: true

promises:
  # Check Kratix Promises. This costs nothing on a cluster without Kratix.
  enabled: true
  # `Enforce` rejects on evidence, `Warn` never rejects, and `Strict` rejects warnings too.
  mode: Enforce
  # Registries from which pipeline images may be read, as `HOST`, `HOST:PORT` or `*.DOMAIN`. Empty means none.
  registries: ["*"]

certificates:
  # `CertManager`, `SelfManaged` or `Secret`. `Auto` takes cert-manager if it is there at the first start, and keeps that choice.
  mode: Auto
  # Your own TLS Secret in the release's namespace, for mode `Secret`.
  secretName: ""
  issuer:
    # Your own issuer, for mode `CertManager`. Empty means a CA made for Inlay.
    name: ""
    # Kind of that issuer.
    kind: Issuer
    # API group of that issuer.
    group: cert-manager.io
  privateKey:
    # Type of the key that cert-manager makes: `ECDSA` or `RSA`. Vault's default role signs only `RSA`.
    algorithm: ECDSA
    # Its size in bits. 0 means 256 for `ECDSA` and 2048 for `RSA`.
    size: 0

webhook:
  # Port that the API server calls on each pod.
  port: 9443
  # Time allowed for a review of a config, or of a pod that must be injected.
  timeoutSeconds: 10
  # Time allowed for a review of any other pod, which is then admitted as it is.
  failOpenTimeoutSeconds: 2
  # How long a stopping replica goes on serving while the Service forgets it.
  shutdownDelaySeconds: 10
  # A ConfigMap in the release's namespace with a `ca.crt`. Callers must then show a client certificate from that CA.
  clientCAConfigMap: ""

flowControl:
  # Give Inlay's requests a priority level of their own at the API server, so that a burst of pods cannot starve them.
  enabled: true
  # That level's share of the API server's concurrency. Kubernetes' own levels have 245 in all.
  shares: 40

metrics:
  # Port of `/metrics`.
  port: 8080
  serviceMonitor:
    # Create a ServiceMonitor for the Prometheus operator.
    enabled: false
    # Scrape interval.
    interval: 30s
    # Labels by which your Prometheus finds it.
    labels: {}
  alerts:
    # Create a PrometheusRule with Inlay's alerts.
    enabled: false
    # Labels by which your Prometheus finds it.
    labels: {}
  dashboard:
    # Create a ConfigMap with a Grafana dashboard.
    enabled: false
    # Labels by which Grafana's sidecar finds it.
    labels:
      grafana_dashboard: "1"

health:
  # Port of `/healthz` and `/readyz`.
  port: 8081

# Use the node's network, for a control plane that cannot reach pods. Each replica then needs a node of its own.
hostNetwork: false

networkPolicy:
  # Create a NetworkPolicy that closes every port but the webhook's and that of the metrics.
  enabled: false
  # Peers that may call the webhook: your API servers' addresses. Empty means any.
  webhookFrom: []
  # Peers that may read metrics. Empty means any.
  metricsFrom: []
  # Egress rules, which must allow DNS, the API server and registries. Empty leaves egress open.
  egress: []

# Number of replicas. Each answers reviews; one of them also runs the controllers.
replicas: 2

podDisruptionBudget:
  # Let a drain take one replica at a time.
  enabled: true

# An existing PriorityClass. Empty creates one, `inlay`, just below the system's own.
priorityClassName: ""

# Requests and limits. The memory limit is in `Mi` or `Gi`, and `GOMEMLIMIT` is nine tenths of it.
resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 512Mi

# `debug`, `info` or `error`.
logLevel: info

# Security context of the pod. It names no user, so that OpenShift can choose one.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault

# Security context of the container.
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# Spread of the replicas. Empty prefers different nodes and zones.
topologySpreadConstraints: []
# Node selector of the replicas.
nodeSelector: {}
# Tolerations of the replicas.
tolerations: []
# Affinity of the replicas.
affinity: {}
# More labels for the replicas.
podLabels: {}
# More annotations for the replicas.
podAnnotations: {}
# More environment variables, such as `HTTPS_PROXY` or `SSL_CERT_DIR` for registries.
env: []
# More volumes, such as one with a registry's CA.
volumes: []
# Where to mount them.
volumeMounts: []

crds:
  # Install and upgrade the CRDs with the release. They stay on uninstall.
  enabled: true
