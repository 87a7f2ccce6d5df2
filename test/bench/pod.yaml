# The benchmark's pod, as the API server shows it to a webhook: with defaults, tolerations and the token's volume.
apiVersion: v1
kind: Pod
metadata:
  generateName: shop-
  labels:
    application: shop
    app.kubernetes.io/name: shop
    app.kubernetes.io/instance: shop
    app.kubernetes.io/component: worker
    app.kubernetes.io/version: "4.2.0"
    app.kubernetes.io/managed-by: Helm
  annotations:
    checksum/config: 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
    checksum/scripts: fedcba9876543210fedcba9876543210fedcba9876543210fedcba9876543210
    prometheus.io/scrape: "true"
    prometheus.io/port: "9100"
spec:
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector:
              matchExpressions:
                - {key: app.kubernetes.io/name, operator: In, values: [shop]}
                - {key: app.kubernetes.io/component, operator: In, values: [worker]}
  initContainers:
    - name: migrate
      image: &image registry.example.org/shop/worker:4.2.0
      imagePullPolicy: IfNotPresent
      command: [shop-manage, migrate, --wait-for-database]
      env: &env
        - {name: POD_NAME, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
        - {name: POD_NAMESPACE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}}
        - {name: QUEUE_HOST, value: queue.shop.svc.cluster.local}
        - {name: QUEUE_PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}
        - {name: TZ, value: UTC}
      resources: &resources
        requests: {cpu: 100m, memory: 256Mi}
        limits: {memory: 1Gi}
      securityContext: &restricted
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
        - &token {name: kube-api-access-abcde, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
  containers:
    - name: worker
      image: *image
      imagePullPolicy: IfNotPresent
      command: [shop-worker, --config-file, /etc/shop/shop.conf]
      env: *env
      ports:
        - {name: http, containerPort: 8080, protocol: TCP}
        - {name: metrics, containerPort: 9100, protocol: TCP}
      livenessProbe: &probe
        httpGet: {path: /healthz, port: http, scheme: HTTP}
        periodSeconds: 10
        timeoutSeconds: 5
        successThreshold: 1
        failureThreshold: 3
      readinessProbe: *probe
      resources: *resources
      securityContext: *restricted
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      # The baselines' fixed patch names the fourth and the seventh by position.
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: state, mountPath: /var/lib/shop}
        - {name: scripts, mountPath: /opt/scripts, readOnly: true}
        - {name: etc, mountPath: /etc/shop/shop.conf, subPath: shop.conf, readOnly: true}
        - {name: tls, mountPath: /etc/shop/tls, readOnly: true}
        - {name: etc, mountPath: /etc/shop/logging.conf, subPath: logging.conf, readOnly: true}
        - {name: etc, mountPath: /etc/shop/policy.yaml, subPath: policy.yaml, readOnly: true}
        - *token
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  nodeSelector: {kubernetes.io/os: linux}
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {runAsUser: 1000, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
    - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
    - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
  volumes:
    - {name: tmp, emptyDir: {}}
    - {name: state, emptyDir: {}}
    - {name: scripts, configMap: {name: shop-scripts, defaultMode: 365}}
    - {name: etc, secret: {secretName: shop-etc, defaultMode: 292}}
    - {name: tls, secret: {secretName: shop-tls, defaultMode: 292}}
    - name: kube-api-access-abcde
      projected:
        defaultMode: 420
        sources:
          - serviceAccountToken: {path: token, expirationSeconds: 3607}
          - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
          - downwardAPI: {items: [{path: namespace, fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}]}
