# A workload for the GPU layer. Its Secret is in ../nova/workload.yaml.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nova-compute
spec:
  selector:
    matchLabels: {application: nova, component: compute}
  template:
    metadata:
      labels: {application: nova, component: compute}
    spec:
      containers:
        - name: nova-compute
          image: busybox:stable
          command: [sleep, "2147483647"]
          volumeMounts:
            - {name: etc, mountPath: /etc/nova/nova.conf, subPath: nova.conf, readOnly: true}
      volumes:
        - name: etc
          secret: {secretName: nova-etc}
