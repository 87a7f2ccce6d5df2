# Stands for what somebody else's chart installs: a Deployment that mounts nova.conf from a Secret.
apiVersion: v1
kind: Secret
metadata:
  name: nova-etc
stringData:
  nova.conf: |
    [DEFAULT]
    state_path = /var/lib/nova
    osapi_compute_workers = 1

    [api_database]
    max_retries = -1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nova-api
spec:
  selector:
    matchLabels: {application: nova, component: api}
  template:
    metadata:
      labels: {application: nova, component: api}
    spec:
      containers:
        - name: nova-api
          image: busybox:stable
          command: [sleep, "2147483647"]
          volumeMounts:
            - {name: etc, mountPath: /etc/nova/nova.conf, subPath: nova.conf, readOnly: true}
      terminationGracePeriodSeconds: 1
      volumes:
        - name: etc
          secret: {secretName: nova-etc}
