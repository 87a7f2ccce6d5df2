apiVersion: v2
name: inlay
description: Change the configuration of software on Kubernetes without forking its chart or image
type: application
version: 0.1.0
appVersion: dev
kubeVersion: ">=1.30.0-0"
keywords: [admission, configuration, openstack, zuul, kratix]
