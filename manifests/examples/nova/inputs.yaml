# What the PodConfig refers to.
apiVersion: v1
kind: Secret
metadata:
  name: nova-db
stringData:
  password: p@ss/word
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: corp-ca
data:
  ca.crt: Put your certificate authority here.
