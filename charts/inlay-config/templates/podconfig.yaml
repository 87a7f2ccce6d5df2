{{- if or .Values.files .Values.conf .Values.mounts .Values.env .Values.args -}}
{{ include "inlay.podconfig.object" (dict "root" . "name" (.Values.name | default .Release.Name) "spec" (omit .Values "name" "global")) }}
{{ end -}}
