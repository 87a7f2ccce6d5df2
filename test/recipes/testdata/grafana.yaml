apiVersion: v1
kind: Pod
metadata:
  name: grafana
  labels: {app.kubernetes.io/name: grafana}
spec:
  containers:
    - name: grafana
      image: grafana
      volumeMounts: [{name: config, mountPath: /etc/grafana/grafana.ini, subPath: grafana.ini}]
  volumes: [{name: config, configMap: {name: grafana}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: grafana}
data:
  grafana.ini: |
    [log]
    mode = console
---
apiVersion: v1
kind: Secret
metadata: {name: smtp}
stringData: {password: "one#two;three"}
