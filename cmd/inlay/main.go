// Inlay changes the configuration of software on Kubernetes without a fork of its chart or image.
// This program is both the command line and, as "inlay serve", the webhooks and controllers.
package main

import "github.com/inlay-k8s/inlay/internal/cli"

func main() { cli.Main(newRootCommand()) }
