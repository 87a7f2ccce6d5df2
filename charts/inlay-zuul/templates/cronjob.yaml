apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "inlay-zuul.metadata" . | nindent 2 }}
spec:
  schedule: {{ .Values.schedule | default "@yearly" | quote }}
  suspend: {{ empty .Values.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    metadata:
      labels:
        {{- include "inlay-zuul.labels" . | nindent 8 }}
    spec:
      ttlSecondsAfterFinished: {{ int .Values.job.ttlSecondsAfterFinished }}
      {{- include "inlay-zuul.jobSpec" (list . list) | nindent 6 }}
