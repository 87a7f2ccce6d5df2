apiVersion: v2
name: inlay-config
description: Turns Helm values into an Inlay PodConfig, alone or from within another chart
type: application
version: 0.1.0
annotations:
  artifacthub.io/license: Apache-2.0
