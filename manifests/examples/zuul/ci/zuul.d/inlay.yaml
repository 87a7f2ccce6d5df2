# Jobs for the config repository itself. The base job must put the repository on the node.
- secret:
    name: inlay
    data:
      # Put in its place the output of: zuul-client encrypt --infile kubeconfig --field-name kubeconfig
      kubeconfig: ""

- job:
    name: inlay-check
    description: Refuse a change that config-update would refuse.
    run: playbooks/inlay-check.yaml

- job:
    name: inlay-update
    description: Have Zuul load the merged tenants.
    run: playbooks/inlay-update.yaml
    secrets: [inlay]
    # The account can use every Secret in Zuul's namespace.
    final: true
    post-review: true
    timeout: 3600

- project:
    check: {jobs: [inlay-check]}
    gate: {jobs: [inlay-check]}
    post: {jobs: [inlay-update]}
