# Inlay refuses this, and lists every fault at once. It uses the schema in ../nova.
apiVersion: inlay.dev/v1alpha1
kind: PodConfig
metadata:
  name: nova-mistakes
spec:
  selector:
    matchLabels: {application: nova}
  priority: 20
  files:
    nova_conf: {path: /etc/nova/nova.conf, schema: nova-example}
  conf:
    nova_conf:
      default:
        debug: maybe
        osapi_compute_listen_port: 99999
      libvirt:
        virt_type: kmv
