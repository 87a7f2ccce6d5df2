{{- if .Values.job.runOnChange }}
{{- $settings := include "inlay-zuul.settings" . }}
{{- /* It has no time to live: a tool that keeps the release in sync would make it again each time it expired. */}}
apiVersion: batch/v1
kind: Job
metadata:
  name: "{{ include "inlay-zuul.jobName" . }}-{{ $settings }}"
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "inlay-zuul.labels" . | nindent 4 }}
spec:
  {{- include "inlay-zuul.jobSpec" (list . (list (print "--await-settings=" $settings))) | nindent 2 }}
{{- end }}
