{{- if not .Values.priorityClassName }}
---
{{- /* Not system-cluster-critical, which some clusters allow only in kube-system. */}}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  {{- include "inlay.clusterMetadata" . | nindent 2 }}
value: 1000000000
description: Pods that use Inlay cannot be created until it runs.
{{- end }}
{{- if .Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "inlay.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "inlay.selector" . | nindent 6 }}
{{- end }}
