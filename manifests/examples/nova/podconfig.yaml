# Changes the nova.conf that the pods already mount, and adds a file and a mount.
apiVersion: inlay.dev/v1alpha1
kind: PodConfig
metadata:
  name: nova
spec:
  selector:
    matchLabels: {application: nova}
  files:
    nova_conf: {path: /etc/nova/nova.conf, schema: nova-example, comments: Set}
    motd: {path: /etc/motd}
  conf:
    nova_conf:
      default:
        debug: true
        osapi_compute_workers: 4
      api_database:
        connection:
          template: "mysql+pymysql://nova:{password}@mariadb/nova_api"
          values:
            password: {secretKeyRef: {name: nova-db, key: password}, urlEncode: true}
    motd:
      override: |
        Inlay wrote this file.
  mounts:
    - name: ca
      mountPath: /etc/ssl/corp
      volume:
        configMap: {name: corp-ca}
