{{- /* helm test --logs takes every hook for a pod of that name, so all share the name of the one that is. */}}
{{- define "inlay.testMetadata" -}}
name: inlay-test
annotations:
  helm.sh/hook: test
  helm.sh/hook-weight: {{ .weight | quote }}
  helm.sh/hook-delete-policy: before-hook-creation{{ if not .keep }},hook-succeeded{{ end }}
{{- end }}

{{- if .Values.podConfigs.enabled }}
{{- /* Inlay does not work in its own namespace, so the test needs another. */}}
{{- $namespace := first .Values.namespaces | default "inlay-test" }}
{{- if not .Values.namespaces }}
---
apiVersion: v1
kind: Namespace
metadata:
  {{- include "inlay.testMetadata" (dict "weight" 0) | nindent 2 }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "inlay.testMetadata" (dict "weight" 1) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: {{ $namespace | quote }}
  {{- include "inlay.testMetadata" (dict "weight" 1) | nindent 2 }}
rules:
  - {apiGroups: [inlay.dev], resources: [podconfigs], verbs: [create, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: {{ $namespace | quote }}
  {{- include "inlay.testMetadata" (dict "weight" 2) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: inlay-test}
subjects:
  - {kind: ServiceAccount, name: inlay-test, namespace: {{ .Release.Namespace | quote }}}
---
{{- /* The pod stays, for helm test --logs. */}}
apiVersion: v1
kind: Pod
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "inlay.testMetadata" (dict "weight" 3 "keep" true) | nindent 2 }}
spec:
  serviceAccountName: inlay-test
  restartPolicy: Never
  {{- include "inlay.podSpec" . | nindent 2 }}
  containers:
    - name: test
      {{- include "inlay.container" . | nindent 6 }}
      args: [self-test, {{ print "--namespace=" $namespace | quote }}]
{{- end }}
