apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "inlay.metadata" . | nindent 2 }}
{{ include "inlay.grant" (dict "root" . "name" "inlay" "rules" (include "inlay.rules.cluster" .)) }}
{{ include "inlay.grant" (dict "root" . "name" "inlay" "namespace" .Release.Namespace "rules" (include "inlay.rules.own" .)) }}
{{- range .Values.namespaces | default (list "") }}
{{ include "inlay.grant" (dict "root" $ "name" "inlay-workloads" "namespace" . "rules" (include "inlay.rules.workloads" $)) }}
{{- end }}
{{- if .Values.promises.enabled }}
{{- /* A Promise has no namespace, so its events go to default. */}}
{{ include "inlay.grant" (dict "root" . "name" "inlay-promise-events" "namespace" "default" "rules" (include "inlay.rules.events" .)) }}
{{- end }}
