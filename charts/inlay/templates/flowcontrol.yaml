{{- /*
Without these, Inlay's requests queue in workload-low, behind the pod creations that are waiting for Inlay.
*/}}
{{- if .Values.flowControl.enabled }}
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  {{- include "inlay.clusterMetadata" . | nindent 2 }}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: {{ .Values.flowControl.shares }}
    lendablePercent: 50
    limitResponse:
      type: Queue
      queuing: {queues: 64, handSize: 6, queueLengthLimit: 200}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  {{- include "inlay.clusterMetadata" . | nindent 2 }}
spec:
  matchingPrecedence: 1000
  priorityLevelConfiguration: {name: inlay}
  # A busy namespace then delays neither the other namespaces nor the lease.
  distinguisherMethod: {type: ByNamespace}
  rules:
    - subjects:
        - {kind: ServiceAccount, serviceAccount: {name: inlay, namespace: {{ .Release.Namespace | quote }}}}
      resourceRules:
        - {apiGroups: ["*"], resources: ["*"], verbs: ["*"], namespaces: ["*"], clusterScope: true}
      nonResourceRules:
        - {nonResourceURLs: ["*"], verbs: ["*"]}
---
# The pods that Inlay creates wait for webhooks, its own included, so they must not fill the level that it answers from.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: inlay-pods
  labels:
    {{- include "inlay.labels" . | nindent 4 }}
spec:
  matchingPrecedence: 999
  priorityLevelConfiguration: {name: workload-high}
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - {kind: ServiceAccount, serviceAccount: {name: inlay, namespace: {{ .Release.Namespace | quote }}}}
      resourceRules:
        - {apiGroups: [""], resources: [pods], verbs: [create], namespaces: ["*"]}
{{- end }}
