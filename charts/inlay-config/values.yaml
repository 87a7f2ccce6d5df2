# These values are for installing this chart alone. Apart from name, each is the PodConfig field of the same name.
# With no files, mounts, env or args the chart renders nothing, which is how it stays quiet as a dependency.

# The PodConfig's name. The default is the release's.
name: ""

# Which pods get the config, such as {matchLabels: {application: nova}}. {} is every pod in the namespace.
# Without a selector, only pods labelled inlay.dev/require with the PodConfig's name get it.
# selector: {}

# Makes a ClusterPodConfig for the namespaces with these labels, such as {matchLabels: {team: web}}. {} is all of them.
# namespaceSelector: {}

# Only pods on nodes with these labels. For pods whose node is known at creation, such as a DaemonSet's.
nodeSelector: {}

# Of two configs that set one option, the higher priority wins.
priority: 0

# Where each file goes, such as {nova_conf: {path: /etc/nova/nova.conf, format: oslo}}.
files: {}

# What is in each file, as conf.<file>.<section>.<option>.
conf: {}

# Extra volumes, such as [{name: ca, mountPath: /etc/ssl/corp, volume: {configMap: {name: corp-ca}}}].
mounts: []

# Environment variables, each with an optional list of containers.
env: []

# Changes to command lines, such as [{containers: [prometheus], set: {--log.level: debug}}].
args: []

# Auto and Restart roll a change out to the workloads that it affects. None only reports them.
onChange: Auto

# How a change is tried and spread, such as {healthyFor: 2m, maxConcurrent: 1}.
rollout: {}

# Report what would change, and change nothing.
preview: false
