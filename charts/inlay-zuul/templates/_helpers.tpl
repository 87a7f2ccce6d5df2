{{- define "inlay-zuul.name" -}}
{{ .Values.name | default .Release.Name }}
{{- end }}

{{/* The name of the Job's objects. A CronJob's may have 52 characters, and a long one stays distinct by a hash. */}}
{{- define "inlay-zuul.jobName" -}}
{{- $name := include "inlay-zuul.name" . -}}
{{- if gt (len $name) 38 -}}
{{- $name = printf "%s-%s" (trunc 31 $name) (sha256sum $name | trunc 6) -}}
{{- end -}}
{{ $name }}-config-update
{{- end }}

{{- define "inlay-zuul.labels" -}}
app.kubernetes.io/name: inlay-zuul
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
inlay.dev/config-update: {{ include "inlay-zuul.name" . | quote }}
{{- end }}

{{- define "inlay-zuul.metadata" -}}
name: {{ include "inlay-zuul.jobName" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "inlay-zuul.labels" . | nindent 2 }}
{{- end }}

{{- define "inlay-zuul.image" -}}
{{- with .Values.image -}}
{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}{{ with .digest }}@{{ . }}{{ end }}
{{- end }}
{{- end }}

{{/* Changes with the values, and with anything else in a Job's spec, which cannot be edited. */}}
{{- define "inlay-zuul.settings" -}}
{{- $jobSpec := include "inlay-zuul.jobSpec" (list . list) -}}
{{ list (omit .Values "global" "schedule") $jobSpec | toJson | sha256sum | trunc 10 }}
{{- end }}

{{/* Takes the root context and a list of more arguments. */}}
{{- define "inlay-zuul.jobSpec" -}}
{{- $args := index . 1 -}}
{{- with index . 0 -}}
activeDeadlineSeconds: {{ int .Values.job.activeDeadlineSeconds }}
# A run that was killed is tried again. One that came to a result is not.
backoffLimit: 2
podFailurePolicy:
  rules:
    - action: Ignore
      onPodConditions: [{type: DisruptionTarget, status: "True"}]
    - action: FailJob
      onExitCodes: {containerName: config-update, operator: In, values: [1, 3, 4]}
template:
  metadata:
    labels:
      {{- /* The ignore label keeps these pods from being taken for schedulers, whatever the selector. */}}
      {{- $own := merge (dict "inlay.dev/ignore" "true") (include "inlay-zuul.labels" . | fromYaml) }}
      {{- merge $own (.Values.job.podLabels | default dict) | toYaml | nindent 6 }}
    {{- with .Values.job.podAnnotations }}
    annotations:
      {{- toYaml . | nindent 6 }}
    {{- end }}
  spec:
    restartPolicy: Never
    serviceAccountName: {{ include "inlay-zuul.jobName" . | quote }}
    enableServiceLinks: false
    securityContext:
      runAsNonRoot: true
      seccompProfile: {type: RuntimeDefault}
    nodeSelector:
      {{- $linux := dict "kubernetes.io/os" "linux" }}
      {{- merge (dict) (.Values.job.nodeSelector | default dict) $linux | toYaml | nindent 6 }}
    {{- with .Values.job.tolerations }}
    tolerations:
      {{- toYaml . | nindent 6 }}
    {{- end }}
    {{- with .Values.image.pullSecrets }}
    imagePullSecrets:
      {{- range . }}
      - name: {{ . | quote }}
      {{- end }}
    {{- end }}
    containers:
      - name: config-update
        image: {{ include "inlay-zuul.image" . | quote }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        command: [/config-update, run]
        args:
          - --name={{ include "inlay-zuul.name" . }}
          - --namespace={{ .Release.Namespace }}
          - --agent-image={{ include "inlay-zuul.image" . }}
          - --agent-image-pull-policy={{ .Values.image.pullPolicy }}
          {{- range concat (.Values.job.args | default list) $args }}
          - {{ . | quote }}
          {{- end }}
        env:
          {{- if ((.Values.job.resources).limits).memory }}
          - name: GOMEMLIMIT
            valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1"}}
          {{- end }}
          {{- with .Values.job.env }}
          {{- toYaml . | nindent 10 }}
          {{- end }}
        resources:
          {{- toYaml .Values.job.resources | nindent 10 }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts: [{name: tmp, mountPath: /tmp}]
    volumes: [{name: tmp, emptyDir: {}}]
{{- end }}
{{- end }}
