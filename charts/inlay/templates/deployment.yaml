{{- include "inlay.validate" . -}}
{{- $volumes := .Values.volumes | default list }}
{{- $mounts := .Values.volumeMounts | default list }}
{{- with .Values.webhook.clientCAConfigMap }}
  {{- $volumes = append $volumes (dict "name" "client-ca" "configMap" (dict "name" .)) }}
  {{- $mounts = append $mounts (dict "name" "client-ca" "mountPath" "/etc/inlay/client-ca" "readOnly" true) }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "inlay.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  revisionHistoryLimit: 3
  # The Service needs a moment to lead to a new replica.
  minReadySeconds: 3
  selector:
    matchLabels:
      {{- include "inlay.selector" . | nindent 6 }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      {{- /* On the host's network there may be no node with free ports for one more. */}}
      maxSurge: {{ ternary 0 1 .Values.hostNetwork }}
      maxUnavailable: {{ ternary 1 0 .Values.hostNetwork }}
  template:
    metadata:
      labels:
        {{- merge (include "inlay.selector" . | fromYaml) (include "inlay.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: inlay
      priorityClassName: {{ .Values.priorityClassName | default "inlay" | quote }}
      terminationGracePeriodSeconds: {{ add .Values.webhook.shutdownDelaySeconds 35 }}
      {{- include "inlay.podSpec" . | nindent 6 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- with .Values.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "inlay.selector" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      containers:
        - name: inlay
          {{- include "inlay.container" . | nindent 10 }}
          args:
            - serve
            - --namespace={{ .Release.Namespace }}
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            - --port={{ .Values.webhook.port }}
            {{- if .Values.webhook.clientCAConfigMap }}
            - --client-ca-file=/etc/inlay/client-ca/ca.crt
            {{- end }}
            - --metrics-address=:{{ .Values.metrics.port }}
            - --health-address=:{{ .Values.health.port }}
            - --shutdown-delay={{ .Values.webhook.shutdownDelaySeconds }}s
            - --log-level={{ .Values.logLevel }}
            - --pod-configs={{ .Values.podConfigs.enabled }}
            - --allow-host-path={{ .Values.podConfigs.allowHostPath }}
            - --revision-ttl={{ .Values.podConfigs.revisionTTL }}
            - --zuul={{ .Values.zuul.enabled }}
            - --promises={{ .Values.promises.enabled }}
            - --promises-mode={{ .Values.promises.mode }}
            - {{ print "--promises-registries=" (join "," .Values.promises.registries | default "none") | quote }}
            - {{ print "--agent-image=" (include "inlay.image" .) | quote }}
            - --agent-pull-policy={{ .Values.image.pullPolicy }}
            {{- with .Values.agent.resources }}
            - {{ print "--agent-resources=" (toJson .) | quote }}
            {{- end }}
            {{- with .Values.image.pullSecrets }}
            - {{ print "--agent-pull-secrets=" (join "," .) | quote }}
            {{- end }}
            {{- with .Values.certificates }}
            - --cert-mode={{ .mode }}
            - --cert-key-algorithm={{ .privateKey.algorithm }}
            - --cert-key-size={{ .privateKey.size }}
            {{- if .secretName }}
            - {{ print "--cert-secret=" .secretName | quote }}
            {{- end }}
            {{- if .issuer.name }}
            - {{ print "--cert-issuer=" .issuer.name | quote }}
            - {{ print "--cert-issuer-kind=" .issuer.kind | quote }}
            - {{ print "--cert-issuer-group=" .issuer.group | quote }}
            {{- end }}
            {{- end }}
          env:
            - name: GOMEMLIMIT
              value: {{ include "inlay.goMemoryLimit" . }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            {{- range list "webhook" "metrics" "health" }}
            - name: {{ . }}
              containerPort: {{ (index $.Values .).port }}
              protocol: TCP
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          terminationMessagePolicy: FallbackToLogsOnError
          {{- with $mounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with $volumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
