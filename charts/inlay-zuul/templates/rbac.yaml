{{- $name := include "inlay-zuul.name" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "inlay-zuul.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "inlay-zuul.metadata" . | nindent 2 }}
rules:
  - apiGroups: [inlay.dev]
    resources: [zuultenantconfigs]
    resourceNames: [{{ $name | quote }}]
    verbs: [get]
  - apiGroups: [inlay.dev]
    resources: [zuultenantconfigs/status]
    resourceNames: [{{ $name | quote }}]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [pods/exec]
    resourceNames: {{ toJson .Values.schedulerPods }}
    verbs: [get, create]
  - apiGroups: [""]
    resources: [pods/log]
    resourceNames: {{ toJson .Values.schedulerPods }}
    verbs: [get]
  - apiGroups: [""]
    resources: [pods/ephemeralcontainers]
    resourceNames: {{ toJson .Values.schedulerPods }}
    verbs: [patch]
  # The Job makes these two by server-side apply, for which create can be limited to a name.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: ["{{ $name }}-inlay-applied"]
    verbs: [get, create, patch, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: ["{{ $name }}-config-update"]
    verbs: [get, create, patch, update]
  {{- with list (.Values.git.secretRef).name (.Values.webSecretRef).name | compact | uniq }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: {{ toJson . }}
    verbs: [get]
  {{- end }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "inlay-zuul.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "inlay-zuul.jobName" . | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ include "inlay-zuul.jobName" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
---
# What `config-update trigger --wait` needs.
# It is bound to nobody, since whoever creates Jobs can use the namespace's Secrets.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "{{ $name }}-trigger"
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "inlay-zuul.labels" . | nindent 4 }}
rules:
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, get]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
