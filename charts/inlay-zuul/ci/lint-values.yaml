selector: {matchLabels: {run: zuul-scheduler}}
git: {url: https://review.example.org/config, secretRef: {name: config-repo}}
gatewayURL: https://sf.example.org
