apiVersion: v1
kind: Service
metadata:
  {{- include "inlay.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "inlay.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook, protocol: TCP, appProtocol: https}
    - {name: metrics, port: 8080, targetPort: metrics, protocol: TCP, appProtocol: http}
