{{/* A role and its binding to Inlay's service account. Takes root, name, rules and, for a Role, namespace. */}}
{{- define "inlay.grant" -}}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- $metadata := dict "name" .name "labels" (include "inlay.labels" .root | fromYaml) }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- trim .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name }}}
subjects:
  - {kind: ServiceAccount, name: inlay, namespace: {{ .root.Release.Namespace | quote }}}
{{- end }}

{{/* What Inlay may do in each namespace where it works. */}}
{{- define "inlay.rules.workloads" -}}
{{- if include "inlay.injects" . }}
- {apiGroups: [inlay.dev], resources: [podconfigs, zuultenantconfigs], verbs: [get, list, watch]}
- {apiGroups: [inlay.dev], resources: [podconfigs/status, zuultenantconfigs/status], verbs: [patch]}
- {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}
- {apiGroups: [""], resources: [resourcequotas], verbs: [list]}
# Inlay creates pods as dry runs and to run a file's check. It deletes the latter, and a StatefulSet's broken pods.
- {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, delete]}
# It annotates a running pod to give it a file in place.
- {apiGroups: [""], resources: [pods], verbs: [patch]}
- {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
- {apiGroups: [""], resources: [pods/log], verbs: [get]}
- {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, list, watch, patch]}
- {apiGroups: [apps], resources: [replicasets], verbs: [get, list, watch]}
- {apiGroups: [batch], resources: [cronjobs], verbs: [get, list, watch]}
# The versions of configs, and the templates of StatefulSets and DaemonSets.
- {apiGroups: [apps], resources: [controllerrevisions], verbs: [get, list, watch, create, update, delete]}
- {apiGroups: [inlay.dev], resources: [workloadstates], verbs: [get, list, watch, create, update, delete]}
{{ include "inlay.rules.events" . }}
{{- else }}
# A pipeline's scripts and pull secrets.
- {apiGroups: [""], resources: [secrets, configmaps], verbs: [get]}
# Kratix's Deployment names a pull secret that every pipeline gets.
- {apiGroups: [apps], resources: [deployments], verbs: [list]}
{{- end }}
{{- end }}

{{- define "inlay.rules.events" -}}
- {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
{{- end }}

{{- define "inlay.rules.cluster" -}}
# Inlay writes its CA into its own webhooks.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [inlay]
  verbs: [get, list, watch, patch]
{{- if include "inlay.injects" . }}
- {apiGroups: [inlay.dev], resources: [configschemas, clusterpodconfigs], verbs: [get, list, watch]}
- {apiGroups: [inlay.dev], resources: [clusterpodconfigs/status], verbs: [patch]}
- {apiGroups: [""], resources: [nodes, namespaces], verbs: [get, list, watch]}
- {apiGroups: [""], resources: [namespaces], verbs: [patch]{{ with .Values.namespaces }}, resourceNames: {{ toJson . }}{{ end }}}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], resourceNames: [podconfigs.inlay.dev, clusterpodconfigs.inlay.dev], verbs: [get]}
{{- end }}
{{- end }}

{{/* What Inlay may do in its own namespace. RBAC cannot narrow create by name. */}}
{{- define "inlay.rules.own" -}}
{{- $mode := .Values.certificates.mode }}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [inlay], verbs: [get, update]}
- {apiGroups: [""], resources: [services], resourceNames: [inlay], verbs: [get]}
- {apiGroups: [""], resources: [configmaps], verbs: [create]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [inlay-certificate], verbs: [get, update]}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: {{ list "inlay-tls" "inlay-self-managed-tls" .Values.certificates.secretName | compact | uniq | toJson }}
  verbs: [get, list, watch]
{{- if .Values.podConfigs.enabled }}
# What the files of ClusterPodConfigs name, and their versions.
- {apiGroups: [""], resources: [secrets, configmaps], verbs: [get, list, watch]}
- {apiGroups: [apps], resources: [controllerrevisions], verbs: [get, list, watch, create, update, delete]}
{{- end }}
{{- if has $mode (list "Auto" "SelfManaged") }}
- {apiGroups: [""], resources: [secrets], verbs: [create]}
- {apiGroups: [""], resources: [secrets], resourceNames: [inlay-self-managed-tls], verbs: [update]}
{{- end }}
{{- if has $mode (list "Auto" "CertManager") }}
- {apiGroups: [cert-manager.io], resources: [issuers, certificates], verbs: [create]}
- {apiGroups: [cert-manager.io], resources: [issuers, certificates], resourceNames: [inlay, inlay-ca, inlay-self-signed], verbs: [get, update]}
{{- end }}
{{- end }}
