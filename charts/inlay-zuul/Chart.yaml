apiVersion: v2
name: inlay-zuul
description: Keep Zuul's tenant file in step with a config repository, with no restart
type: application
version: 0.1.0
appVersion: dev
kubeVersion: ">=1.30.0-0"
keywords: [zuul, software-factory, configuration]
