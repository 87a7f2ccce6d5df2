# A layer on top of any other PodConfig for nova.conf, for the compute pods on nodes with a GPU.
apiVersion: inlay.dev/v1alpha1
kind: PodConfig
metadata:
  name: nova-gpu
spec:
  selector:
    matchLabels: {application: nova, component: compute}
  nodeSelector: {example.org/gpu: "true"}
  priority: 10
  files:
    nova_conf: {path: /etc/nova/nova.conf, format: oslo}
  conf:
    nova_conf:
      default:
        debug: false
      pci:
        # One line an item. Where the file has a schema, a plain list does the same.
        alias:
          type: multistring
          values:
            - '{"name": "t4", "vendor_id": "10de", "product_id": "1eb8"}'
            - '{"name": "a100", "vendor_id": "10de", "product_id": "20b0"}'
  env:
    - name: OS_DEFAULT__MY_IP
      valueFrom:
        fieldRef: {fieldPath: status.hostIP}
