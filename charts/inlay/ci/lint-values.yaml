# Every optional piece, for helm lint and the chart's tests.
namespaces: [openstack, zuul]
image:
  pullSecrets: [pull-a, pull-b]
certificates:
  mode: CertManager
  issuer: {name: corp, kind: ClusterIssuer}
  privateKey: {algorithm: RSA, size: 3072}
webhook: {clientCAConfigMap: api-server-ca}
hostNetwork: true
networkPolicy:
  enabled: true
  webhookFrom: [{ipBlock: {cidr: 192.0.2.0/24}}]
  metricsFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
  egress: [{ports: [{port: 443}]}]
metrics:
  serviceMonitor: {enabled: true, labels: {release: prometheus}}
  alerts: {enabled: true, labels: {release: prometheus}}
  dashboard: {enabled: true}
nodeSelector: {kubernetes.io/arch: amd64}
tolerations: [{key: dedicated, operator: Exists}]
affinity: {nodeAffinity: {}}
podLabels: {team: platform}
podAnnotations: {example.org/note: "1"}
env: [{name: SSL_CERT_DIR, value: /etc/corp}]
volumes: [{name: corp, configMap: {name: corp-ca}}]
volumeMounts: [{name: corp, mountPath: /etc/corp}]
