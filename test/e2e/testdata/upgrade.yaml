# What TestUpgradeFromPreviousRelease stores with the previous release. Use no field that came later.
apiVersion: v1
kind: Secret
metadata: {name: etc}
stringData:
  app.conf: "[DEFAULT]\n"
  nova.conf: "# The chart's own comment.\n[DEFAULT]\nfrom = base\n\n[api_database]\nconnection = sqlite://\n"
  password: sesame
---
apiVersion: v1
kind: ConfigMap
metadata: {name: db}
data:
  db.yaml: "# The chart's own comment.\ncluster:\n    name: 'main'   # quoted\n    replicas: 1\n    seeds:\n    - a\n    - b\n"
  log.json: "{\n    \"level\": \"info\",\n    \"sinks\": [\"stdout\"]\n}\n"
  policy.yaml: "\"os_compute_api:servers:index\": \"role:reader\"\n"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: node}
data:
  server.ini: "; The chart's own comment.\n[server]\nprocesses=1\nport=8080\n"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: corp-ca}
data: {ca.crt: "our CA\n"}
---
# A schema, a value from a Secret, an owned file, variables and a mount.
apiVersion: inlay.dev/v1alpha1
kind: PodConfig
metadata: {name: api}
spec:
  selector: {matchLabels: {app: api}}
  files:
    nova: {path: /etc/app/nova.conf, schema: nova-example, owner: {uid: 42424}, mode: "0440"}
  conf:
    nova:
      default: {debug: true, osapi_compute_workers: 4}
      api_database:
        connection:
          template: "mysql+pymysql://nova:{password}@mariadb/nova_api"
          values: {password: {secretKeyRef: {name: etc, key: password}}}
  env:
    - {name: MODE, value: fast}
    - {name: PASSWORD, valueFrom: {secretKeyRef: {name: etc, key: password}}}
  mounts:
    - {name: ca, mountPath: /etc/ssl/corp, volume: {configMap: {name: corp-ca}}}
---
# Structured formats, in a directory that the pod mounts whole.
apiVersion: inlay.dev/v1alpha1
kind: PodConfig
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  files:
    db: {path: /etc/app/db.yaml, format: yaml}
    log: {path: /etc/app/log.json, format: json}
    policy: {path: /etc/app/policy.yaml, format: policy}
  conf:
    db: {cluster: {replicas: 3}, cache: {size: 64}}
    log: {level: debug}
    policy: {"os_compute_api:servers:create": "role:admin"}
---
# An ini file with a base, a file with options and no base, and a verbatim file.
apiVersion: inlay.dev/v1alpha1
kind: PodConfig
metadata: {name: node}
spec:
  selector: {matchLabels: {app: node}}
  files:
    server: {path: /etc/app/server.ini, format: ini}
    new: {path: /etc/app/new.conf, format: oslo}
    notes: {path: /etc/app/notes.txt}
  conf:
    server: {server: {processes: 4}}
    new: {default: {created: true}}
    notes: {override: "any text\n"}
---
apiVersion: inlay.dev/v1alpha1
kind: PodConfig
metadata: {name: manual}
spec:
  selector: {matchLabels: {app: manual}}
  onChange: None
  files: {app: {path: /etc/app.conf, format: oslo}}
  conf: {app: {default: {round: 1}}}
---
apiVersion: inlay.dev/v1alpha1
kind: PodConfig
metadata: {name: edited}
spec:
  selector: {matchLabels: {app: edited}}
  files: {app: {path: /etc/app.conf, format: oslo}}
  conf: {app: {default: {round: 1}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      terminationGracePeriodSeconds: 0
      securityContext: {runAsUser: 42424}
      containers:
        - name: main
          image: localhost/busybox:local
          env: [{name: MODE, value: slow}]
          volumeMounts: [{name: etc, mountPath: /etc/app/nova.conf, subPath: nova.conf}]
      volumes: [{name: etc, secret: {secretName: etc}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: main
          image: localhost/busybox:local
          volumeMounts: [{name: etc, mountPath: /etc/app}]
      volumes: [{name: etc, configMap: {name: db}}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: node}
spec:
  selector: {matchLabels: {app: node}}
  template:
    metadata: {labels: {app: node}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: main
          image: localhost/busybox:local
          volumeMounts: [{name: etc, mountPath: /etc/app/server.ini, subPath: server.ini}]
      volumes: [{name: etc, configMap: {name: node}}]
