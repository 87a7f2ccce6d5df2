{{- define "inlay.monitoringMetadata" -}}
namespace: {{ .root.Release.Namespace | quote }}
name: {{ .name }}
labels:
  {{- merge (dict) .labels (include "inlay.labels" .root | fromYaml) | toYaml | nindent 2 }}
{{- end }}

{{- with .Values.metrics }}
{{- if .serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "inlay.monitoringMetadata" (dict "root" $ "name" "inlay" "labels" .serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: inlay
  endpoints:
    - port: metrics
      interval: {{ .serviceMonitor.interval }}
      # The namespace label of a series is the config's, and not Inlay's own.
      honorLabels: true
{{- end }}
{{- if .alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "inlay.monitoringMetadata" (dict "root" $ "name" "inlay" "labels" .alerts.labels) | nindent 2 }}
spec:
  {{- $.Files.Get "files/alerts.yaml" | trim | nindent 2 }}
{{- end }}
{{- if .dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "inlay.monitoringMetadata" (dict "root" $ "name" "inlay-dashboard" "labels" .dashboard.labels) | nindent 2 }}
data:
  {{- ($.Files.Glob "files/inlay-dashboard.json").AsConfig | nindent 2 }}
{{- end }}
{{- end }}
