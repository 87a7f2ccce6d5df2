apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: {{ .Release.Name | quote }}
        {{- include "inlay.requireLabel" . | nindent 8 }}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: nova
          image: {{ .Values.image | quote }}
          command: [sleep, "2147483647"]
