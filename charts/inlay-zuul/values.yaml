# Name of the ZuulTenantConfig, which `config-update` takes as `--name`. Empty means the release's name.
name: ""

# Label selector for the scheduler pods. Required.
selector: {}
# Names of the scheduler pods. The Job may exec into, read the log of, and add an agent to these alone.
schedulerPods: [zuul-scheduler-0]
# The scheduler's container. Empty means `zuul-scheduler`, `scheduler`, or the only one.
container: ""
# `tenant_config` in zuul.conf.
path: /var/lib/zuul/main.yaml
# `command_socket` in zuul.conf.
socket: /var/lib/zuul/scheduler.socket

git:
  # HTTPS or SSH address of the config repository. Required.
  url: ""
  # Branch, tag or commit. Empty means the default branch.
  ref: ""
  # `{name: …}` of a Secret with the credentials.
  secretRef: {}

# Public address of this Software Factory deployment.
gatewayURL: ""
# Tenant of the projects that name none.
defaultTenant: local
# `Smart` reloads the tenants that changed, and `Full` reloads all.
reconfigure: Smart
# Address of zuul-web, to learn the connections and what Zuul runs, and to confirm results. Recommended.
webURL: ""
# `{name: …}` of a Secret whose key `token` is a bearer token for zuul-web.
webSecretRef: {}
# Fixed items of the tenant file, put first.
extraTenants: []
# Keys that the check accepts although it does not know them.
allowKeys: []
# Ansible versions that this Zuul supports, quoted. Empty means 8, 9, 11 and 13.
ansibleVersions: []

# Cron schedule for the Job. Empty leaves the CronJob suspended, as a template for `config-update trigger`.
schedule: ""

image:
  # Repository of Inlay's image.
  repository: localhost/inlay
  # Tag. Empty means the chart's appVersion.
  tag: ""
  # Digest (`sha256:…`), to pin the image.
  digest: ""
  # Pull policy, for the Job and for the agent with which it adopts a scheduler.
  pullPolicy: IfNotPresent
  # Names of image pull Secrets for the Job.
  pullSecrets: []

job:
  # Run a Job at install, and whenever these values change.
  runOnChange: true
  # More arguments for `config-update run`, such as `--confirm-timeout=1h`.
  args: []
  # More environment variables, such as `HTTPS_PROXY`.
  env: []
  # Seconds after which a Job is stopped, its wait for other runs included.
  activeDeadlineSeconds: 10800
  # Seconds for which a triggered or scheduled Job is kept after it ends.
  ttlSecondsAfterFinished: 86400
  # Resources. Comparing two files takes about 20 times their size in memory.
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}
  # Labels for the Job's pods.
  podLabels: {}
  # Annotations for the Job's pods.
  podAnnotations: {}
  # Node selector.
  nodeSelector: {}
  # Tolerations.
  tolerations: []
