selector: {matchLabels: {application: nova}}
files:
  nova_conf: {path: /etc/nova/nova.conf, format: oslo, mode: 0440}
conf:
  nova_conf:
    default: {debug: true}
