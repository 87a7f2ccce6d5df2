apiVersion: inlay.dev/v1alpha1
kind: ZuulTenantConfig
metadata:
  name: zuul
spec:
  selector:
    matchLabels: {run: zuul-scheduler}
  container: zuul-scheduler
  path: /var/lib/zuul/main.yaml
  git:
    url: https://review.example.org/config
  gatewayURL: https://sf.example.org
  defaultTenant: local
