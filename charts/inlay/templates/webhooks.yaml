{{- /*
No caBundle is rendered, and no path for a validating webhook, whose path holds a secret.
The running replicas write both, and no upgrade or sync takes them away.
*/}}
{{- define "inlay.webhook" -}}
admissionReviewVersions: [v1]
clientConfig:
  service: {name: inlay, namespace: {{ .root.Release.Namespace | quote }}{{ with .path }}, path: {{ . }}{{ end }}, port: 443}
{{- end }}

{{- /* AKS would add to each namespaceSelector, and Helm 4's next upgrade would conflict with that. */}}
{{- define "inlay.webhookMetadata" -}}
{{ include "inlay.clusterMetadata" . }}
annotations:
  admissions.enforcer/disabled: "true"
{{- end }}

{{- if include "inlay.injects" . }}
{{- /* Each pod matches one of the four at most. */}}
{{- $closed := .Values.webhook.timeoutSeconds }}
{{- /* Inlay itself may need such pods, a CNI's for example, in order to come back. */}}
{{- $critical := "object.spec.?priorityClassName.orValue('') in ['system-node-critical', 'system-cluster-critical']" }}
{{- $webhooks := list
  (dict "name" "required" "require" "Exists" "policy" "Fail" "timeout" $closed)
  (dict "name" "enforced" "require" "DoesNotExist" "enforced" "In" "class" (printf "!(%s)" $critical) "policy" "Fail" "timeout" $closed)
  (dict "name" "critical" "require" "DoesNotExist" "enforced" "In" "class" $critical "policy" "Ignore" "timeout" .Values.webhook.failOpenTimeoutSeconds)
  (dict "name" "other" "require" "DoesNotExist" "enforced" "NotIn" "path" "/mutate-pods/unenforced" "policy" "Ignore" "timeout" .Values.webhook.failOpenTimeoutSeconds)
}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "inlay.webhookMetadata" . | nindent 2 }}
webhooks:
  {{- range $webhooks }}
  - name: {{ .name }}.pods.inlay.dev
    {{- include "inlay.webhook" (dict "root" $ "path" (.path | default "/mutate-pods")) | nindent 4 }}
    failurePolicy: {{ .policy }}
    timeoutSeconds: {{ .timeout }}
    reinvocationPolicy: IfNeeded
    sideEffects: NoneOnDryRun
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods], scope: Namespaced}
    objectSelector:
      matchExpressions:
        - {key: inlay.dev/ignore, operator: NotIn, values: ["true"]}
        - {key: inlay.dev/require, operator: {{ .require }}}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ list "kube-system" $.Release.Namespace | uniq | toJson }}}
        {{- with $.Values.namespaces }}
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
        {{- end }}
        {{- with .enforced }}
        - {key: inlay.dev/enforced, operator: {{ . }}, values: ["true"]}
        {{- end }}
    {{- with .class }}
    matchConditions:
      - {name: priority-class, expression: {{ . | quote }}}
    {{- end }}
  {{- end }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "inlay.webhookMetadata" . | nindent 2 }}
webhooks:
  {{- if include "inlay.injects" . }}
  - name: configs.inlay.dev
    {{- include "inlay.webhook" (dict "root" .) | nindent 4 }}
    failurePolicy: Fail
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    # The first config puts the label inlay.dev/enforced on its namespace.
    sideEffects: NoneOnDryRun
    rules:
      - {apiGroups: [inlay.dev], apiVersions: [v1alpha1], operations: [CREATE, UPDATE], resources: [podconfigs, clusterpodconfigs, configschemas, zuultenantconfigs], scope: "*"}
    matchConditions:
      # Labels and finalizers must stay writable while Inlay is down.
      - name: spec-changes
        expression: request.operation != 'UPDATE' || object.metadata.generation != oldObject.metadata.generation
  {{- end }}
  {{- if .Values.promises.enabled }}
  - name: promises.inlay.dev
    {{- include "inlay.webhook" (dict "root" .) | nindent 4 }}
    failurePolicy: {{ ternary "Ignore" "Fail" (eq .Values.promises.mode "Warn") }}
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    sideEffects: NoneOnDryRun
    rules:
      - {apiGroups: [platform.kratix.io], apiVersions: [v1alpha1], operations: [CREATE, UPDATE], resources: [promises], scope: Cluster}
    matchConditions:
      # Kratix rewrites a Promise's metadata all the time, and adds empty objects to its spec. Refusing that would wedge it.
      - name: pipelines-or-dependencies-change
        expression: >-
          request.operation != 'UPDATE' || (!has(oldObject.metadata.deletionTimestamp) && (
          object.?spec.?dependencies.orValue([]) != oldObject.?spec.?dependencies.orValue([]) ||
          object.?spec.?workflows.?config.orValue({}) != oldObject.?spec.?workflows.?config.orValue({}) ||
          ['promise', 'resource'].exists(w, ['configure', 'delete'].exists(a,
          object.?spec.?workflows[?w][?a].orValue([]) != oldObject.?spec.?workflows[?w][?a].orValue([]))) ||
          object.metadata.?annotations[?'inlay.dev/allow-static-dependencies'] !=
          oldObject.metadata.?annotations[?'inlay.dev/allow-static-dependencies']))
  {{- end }}
