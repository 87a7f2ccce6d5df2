# Every file that an OpenStack-style API service needs, for an image that has none.
apiVersion: inlay.dev/v1alpha1
kind: PodConfig
metadata:
  name: widget
spec:
  files:
    widget_conf: {path: /etc/widget/widget.conf, format: oslo, mode: "0440", owner: {uid: 42424}, base: {empty: true}}
    paste: {path: /etc/widget/api-paste.ini, format: paste, base: {empty: true}}
    logging: {path: /etc/widget/logging.conf, format: logging, base: {empty: true}}
    policy: {path: /etc/widget/policy.yaml, format: policy, base: {empty: true}}
    uwsgi: {path: /etc/widget/uwsgi.ini, format: ini, base: {empty: true}}
    clouds: {path: /etc/openstack/clouds.yaml, format: yaml, base: {empty: true}}
    vendor_data: {path: /etc/widget/vendor_data.json, format: json, base: {empty: true}}
    start: {path: /usr/local/bin/start-widget, mode: "0555"}
    signing_key: {path: /etc/widget/signing.key}
  conf:
    widget_conf:
      default:
        log_config_append: /etc/widget/logging.conf
      database:
        connection:
          template: "mysql+pymysql://widget:{password}@mariadb/widget"
          values:
            password: {secretKeyRef: {name: widget, key: password}, urlEncode: true}
      oslo_policy:
        policy_file: /etc/widget/policy.yaml
    paste:
      "pipeline:main": {pipeline: request_id api}
      "filter:request_id": {paste.filter_factory: "oslo_middleware:RequestId.factory"}
      "app:api": {paste.app_factory: "widget.api:app_factory"}
    logging:
      loggers: {keys: root}
      handlers: {keys: stdout}
      formatters: {keys: plain}
      logger_root: {level: INFO, handlers: stdout}
      handler_stdout: {class: StreamHandler, args: "(sys.stdout,)", formatter: plain}
      formatter_plain: {format: "%(asctime)s %(levelname)s %(name)s %(message)s"}
    policy:
      "widget:list": "role:reader"
      "widget:delete": "!"
    uwsgi:
      uwsgi: {http-socket: ":8080", module: "widget.wsgi:application", processes: 2}
    clouds:
      clouds:
        local:
          auth:
            auth_url: http://keystone:5000/v3
            username: widget
            password: {secretKeyRef: {name: widget, key: password}}
    vendor_data:
      ntp: [ntp.example.org]
    start:
      override: |
        #!/bin/sh
        ls -lL /etc/widget /etc/openstack
        exec sleep 2147483647
    signing_key:
      override: {secretKeyRef: {name: widget, key: signing.key}}
---
apiVersion: v1
kind: Secret
metadata:
  name: widget
stringData:
  password: change-me
data:
  signing.key: AAECA/z9/v8=
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: widget
spec:
  selector:
    matchLabels: {application: widget}
  template:
    metadata:
      labels:
        application: widget
        # The pod waits for this PodConfig, and never starts without it.
        inlay.dev/require: widget
    spec:
      securityContext: {runAsUser: 42424, runAsGroup: 42424}
      terminationGracePeriodSeconds: 1
      containers:
        - name: widget
          image: busybox:stable
          command: [/usr/local/bin/start-widget]
