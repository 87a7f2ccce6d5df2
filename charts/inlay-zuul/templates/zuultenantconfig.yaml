apiVersion: inlay.dev/v1alpha1
kind: ZuulTenantConfig
metadata:
  name: {{ include "inlay-zuul.name" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "inlay-zuul.labels" . | nindent 4 }}
  annotations:
    inlay.dev/settings: {{ include "inlay-zuul.settings" . | quote }}
spec:
  git:
    {{- range $key, $value := .Values.git }}
    {{- with $value }}
    {{ $key }}: {{ toJson . }}
    {{- end }}
    {{- end }}
  {{- $keys := list "selector" "container" "path" "socket" "gatewayURL" "defaultTenant" "reconfigure" }}
  {{- range $key := concat $keys (list "webURL" "webSecretRef" "extraTenants" "allowKeys" "ansibleVersions") }}
  {{- with get $.Values $key }}
  {{ $key }}: {{ toJson . }}
  {{- end }}
  {{- end }}
