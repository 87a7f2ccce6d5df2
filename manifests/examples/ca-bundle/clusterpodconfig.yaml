# Gives every pod of the labelled namespaces one CA bundle. Put the bundle in Inlay's namespace first:
#   kubectl create configmap ca-bundle --namespace inlay-system --from-file ca-bundle.pem
# It replaces the image's own roots, so it should hold the public ones too.
apiVersion: inlay.dev/v1alpha1
kind: ClusterPodConfig
metadata:
  name: ca-bundle
spec:
  namespaceSelector:
    matchLabels: {example.org/ca-bundle: "true"}
  selector: {}
  files:
    bundle: {path: /etc/ssl/inlay/ca-bundle.pem}
  conf:
    bundle:
      override: {configMapKeyRef: {name: ca-bundle, key: ca-bundle.pem}}
  env:
    - {name: SSL_CERT_FILE, value: /etc/ssl/inlay/ca-bundle.pem}        # OpenSSL and Go
    - {name: REQUESTS_CA_BUNDLE, value: /etc/ssl/inlay/ca-bundle.pem}   # Python's requests
    - {name: NODE_EXTRA_CA_CERTS, value: /etc/ssl/inlay/ca-bundle.pem}  # Node.js
