# Any image with sleep will do: the example only shows the file arriving.
image: busybox:stable

files:
  nova_conf:
    path: /etc/nova/nova.conf
    format: oslo
    # Without this, the options would be laid on the image's own nova.conf.
    base: {empty: true}
    # With a ConfigSchema installed, name it here to have every value checked.
    # schema: nova

conf:
  nova_conf:
    default:
      state_path: /var/lib/nova

mounts: []
