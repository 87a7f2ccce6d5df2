{{/*
inlay.podconfig is for a parent chart. It renders a PodConfig from the parent's own files, conf and mounts
values, and from the parent's podConfig value, which may hold name, selector, nodeSelector, priority, env,
args, onChange, rollout and preview.
*/}}
{{- define "inlay.podconfig" -}}
{{- $settings := .Values.podConfig | default dict -}}
{{- $known := list "name" "selector" "nodeSelector" "priority" "env" "args" "onChange" "rollout" "preview" -}}
{{- range $key, $_ := $settings -}}
  {{- if not (has $key $known) -}}
    {{- fail (printf "podConfig.%s is not a setting; the settings are %s" $key (join ", " $known)) -}}
  {{- end -}}
{{- end -}}
{{- $spec := omit $settings "name" -}}
{{- range $key := list "files" "conf" "mounts" -}}
  {{- $_ := set $spec $key (index $.Values $key) -}}
{{- end -}}
{{- include "inlay.podconfig.object" (dict "root" . "name" (include "inlay.podconfig.name" .) "spec" $spec) -}}
{{- end -}}

{{/*
inlay.requireLabel is the label for the parent's pod templates. It gives them the PodConfig, and holds them
back until it exists: Helm creates custom resources after Deployments.
*/}}
{{- define "inlay.requireLabel" -}}
inlay.dev/require: {{ include "inlay.podconfig.name" . | quote }}
{{- end -}}

{{/*
inlay.podconfig.name holds the chart's name, so that two charts of one release do not collide.
*/}}
{{- define "inlay.podconfig.name" -}}
{{- $usual := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
{{- (.Values.podConfig | default dict).name | default ($usual | lower | trunc 63 | trimSuffix "-") -}}
{{- end -}}

{{/*
inlay.podconfig.object takes root, name and spec. With a namespaceSelector it is a ClusterPodConfig.
Values pass through toYaml alone, because printing a number
in a template turns 1000000 into 1e+06, and testing one for truth drops false and 0.
*/}}
{{- define "inlay.podconfig.object" -}}
{{- /* onChange sorts after all free text, so that Helm cannot trim a value's last newlines. */ -}}
{{- $spec := dict "onChange" "Auto" -}}
{{- range $key, $value := omit .spec "files" "conf" -}}
  {{- if or $value (and (has $key (list "selector" "namespaceSelector")) (kindIs "map" $value)) -}}
    {{- $_ := set $spec $key $value -}}
  {{- end -}}
{{- end -}}
{{- $files := dict -}}
{{- range $name, $file := .spec.files -}}
  {{- if not (kindIs "invalid" $file) -}}
    {{- $_ := set $files $name $file -}}
    {{- $_ = set $spec "files" $files -}}
  {{- end -}}
{{- end -}}
{{- $conf := dict -}}
{{- range $name, $content := .spec.conf -}}
  {{- if not (kindIs "invalid" $content) -}}
    {{- if not (hasKey $files $name) -}}
      {{- $known := keys $files | sortAlpha | join ", " | default "(none)" -}}
      {{- fail (printf "conf.%s names no file; set files.%s.path, or use one of: %s" $name $name $known) -}}
    {{- end -}}
    {{- $_ := set $conf $name $content -}}
    {{- $_ = set $spec "conf" $conf -}}
  {{- end -}}
{{- end -}}
apiVersion: inlay.dev/v1alpha1
kind: {{ hasKey $spec "namespaceSelector" | ternary "ClusterPodConfig" "PodConfig" }}
metadata:
  name: {{ .name | quote }}
  {{- if not (hasKey $spec "namespaceSelector") }}
  namespace: {{ .root.Release.Namespace | quote }}
  {{- end }}
  labels:
    app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
    app.kubernetes.io/managed-by: {{ .root.Release.Service | quote }}
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end -}}
