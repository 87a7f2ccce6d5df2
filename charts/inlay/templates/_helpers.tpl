{{/*
A cluster has one Inlay, so its objects have fixed names, by which inlay status and the server find them.
*/}}
{{- define "inlay.selector" -}}
app.kubernetes.io/name: inlay
app.kubernetes.io/component: server
{{- end }}

{{- define "inlay.labels" -}}
app.kubernetes.io/name: inlay
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{- define "inlay.clusterMetadata" -}}
name: inlay
labels:
  {{- include "inlay.labels" . | nindent 2 }}
{{- end }}

{{- define "inlay.metadata" -}}
namespace: {{ .Release.Namespace | quote }}
{{ include "inlay.clusterMetadata" . }}
{{- end }}

{{- define "inlay.image" -}}
{{- with .Values.image -}}
{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}{{ with .digest }}@{{ . }}{{ end }}
{{- end }}
{{- end }}

{{/* What the server's pods and the test's pod have in common. */}}
{{- define "inlay.podSpec" -}}
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
nodeSelector:
  {{- toYaml (merge (dict) .Values.nodeSelector (dict "kubernetes.io/os" "linux")) | nindent 2 }}
{{- with .Values.tolerations }}
tolerations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
enableServiceLinks: false
{{- end }}

{{- define "inlay.container" -}}
image: {{ include "inlay.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
command: [/inlay]
securityContext:
  {{- toYaml .Values.securityContext | nindent 2 }}
resources:
  {{- toYaml .Values.resources | nindent 2 }}
{{- end }}

{{- define "inlay.goMemoryLimit" -}}
{{- $limit := .Values.resources.limits.memory }}
{{- $mebibytes := mul (regexFind "^[0-9]+" $limit | atoi) (ternary 1024 1 (hasSuffix "Gi" $limit)) }}
{{- div (mul $mebibytes 9) 10 }}MiB
{{- end }}

{{/* Non-empty when a job that changes pods is on. */}}
{{- define "inlay.injects" -}}
{{ if or .Values.podConfigs.enabled .Values.zuul.enabled }}true{{ end }}
{{- end }}

{{/* Values that the schema accepts one by one, but that make no sense together. */}}
{{- define "inlay.validate" -}}
{{- $v := .Values }}
{{- if not (or (include "inlay.injects" .) $v.promises.enabled) }}
  {{- fail "podConfigs, zuul and promises are all switched off: enable one, or uninstall Inlay" }}
{{- end }}
{{- if ne (eq $v.certificates.mode "Secret") (not (empty $v.certificates.secretName)) }}
  {{- fail "certificates.mode=Secret and certificates.secretName need each other" }}
{{- end }}
{{- if and $v.certificates.issuer.name (ne $v.certificates.mode "CertManager") }}
  {{- fail "certificates.issuer.name needs certificates.mode=CertManager" }}
{{- end }}
{{- with $v.certificates.privateKey }}
  {{- $sizes := get (dict "ECDSA" (list 256 384 521) "RSA" (list 2048 3072 4096)) .algorithm }}
  {{- if and .size (not (has (int .size) $sizes)) }}
    {{- fail (printf "certificates.privateKey.size: the sizes of an %s key are %v" .algorithm $sizes) }}
  {{- end }}
{{- end }}
{{- if ne 3 (list (int $v.webhook.port) (int $v.metrics.port) (int $v.health.port) | uniq | len) }}
  {{- fail "webhook.port, metrics.port and health.port must differ" }}
{{- end }}
{{- range list "kube-system" .Release.Namespace }}
  {{- if has . $v.namespaces }}
    {{- fail (printf "namespaces: remove %s; Inlay never changes pods in kube-system or in its own namespace" .) }}
  {{- end }}
{{- end }}
{{- end }}
