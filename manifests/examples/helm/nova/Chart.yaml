apiVersion: v2
name: nova
description: An example of a chart whose every option can be set with --set conf.<file>.<section>.<option>
version: 0.1.0
dependencies:
  - name: inlay-config
    version: ">=0.0.0-0"
    repository: file://../../../../charts/inlay-config
