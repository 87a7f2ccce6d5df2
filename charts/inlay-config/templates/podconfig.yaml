{{- if or .Values.files .Values.conf .Values.mounts .Values.env -}}
{{ include "inlay.podconfig.object" (dict "root" . "name" (.Values.name | default .Release.Name) "spec" (omit .Values "name" "global")) }}
{{ end -}}
