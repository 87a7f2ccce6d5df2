{{- if or .Values.files .Values.conf .Values.mounts .Values.env .Values.args -}}
{{- $name := .Values.name | default .Release.Name -}}
{{ include "inlay.podconfig.object" (dict "root" . "name" $name "spec" (omit .Values "name" "global")) }}
{{ end -}}
