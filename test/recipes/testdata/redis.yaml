apiVersion: v1
kind: Pod
metadata:
  name: redis
  labels: {app.kubernetes.io/name: redis}
spec:
  containers:
    - name: redis
      image: redis
      volumeMounts: [{name: config, mountPath: /opt/bitnami/redis/mounted-etc}]
  volumes: [{name: config, configMap: {name: redis}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: redis}
data:
  redis.conf: |
    appendonly yes
    save ""
