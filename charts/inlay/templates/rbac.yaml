apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "inlay.metadata" . | nindent 2 }}
{{ include "inlay.grant" (dict "root" . "name" "inlay" "rules" (include "inlay.rules.cluster" .)) }}
{{ include "inlay.grant" (dict "root" . "name" "inlay" "namespace" .Release.Namespace "rules" (include "inlay.rules.own" .)) }}
{{- range .Values.namespaces | default (list "") }}
{{ include "inlay.grant" (dict "root" $ "name" "inlay-workloads" "namespace" . "rules" (include "inlay.rules.workloads" $)) }}
{{- end }}
{{- if or .Values.promises.enabled .Values.podConfigs.enabled }}
{{- /* Promises and ClusterPodConfigs have no namespace, so their events go to default. */}}
{{ include "inlay.grant" (dict "root" . "name" "inlay-cluster-events" "namespace" "default" "rules" (include "inlay.rules.events" .)) }}
{{- end }}
