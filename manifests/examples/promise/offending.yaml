# The guard rejects this Promise: its pipeline reads a file that Kratix no longer writes.
apiVersion: platform.kratix.io/v1alpha1
kind: Promise
metadata:
  name: cache
spec:
  dependencies:
    - apiVersion: v1
      kind: Namespace
      metadata:
        name: cache-system
  workflows:
    promise:
      configure:
        - apiVersion: platform.kratix.io/v1alpha1
          kind: Pipeline
          metadata:
            name: rename-namespace
          spec:
            containers:
              - name: rename
                image: localhost/cache-pipeline:v1
                command: [sh, -c]
                args:
                  - sed -i s/cache-system/team-cache/ /kratix/output/static/dependencies.yaml
