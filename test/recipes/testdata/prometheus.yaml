apiVersion: v1
kind: Pod
metadata:
  name: prometheus
  labels: {app.kubernetes.io/name: prometheus, app.kubernetes.io/component: server}
spec:
  containers:
    - name: prometheus-server-configmap-reload
      image: reloader
      volumeMounts: [{name: config, mountPath: /etc/config}]
    - name: prometheus-server
      image: prometheus
      args: [--storage.tsdb.retention.time=15d, --config.file=/etc/config/prometheus.yml, --web.enable-lifecycle]
      volumeMounts: [{name: config, mountPath: /etc/config}]
  volumes: [{name: config, configMap: {name: prometheus}}]
---
# The jobs have static targets, because Debian builds promtool without Kubernetes discovery.
apiVersion: v1
kind: ConfigMap
metadata: {name: prometheus}
data:
  prometheus.yml: |
    global:
      scrape_interval: 1m
    scrape_configs:
    - job_name: kubernetes-nodes
      static_configs: [{targets: ["node:10250"]}]
    - job_name: kubernetes-pods-slow
      scrape_interval: 5m
    - job_name: prometheus
      static_configs: [{targets: ["localhost:9090"]}]
