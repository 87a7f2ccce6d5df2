# A workload for the GPU layer.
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
