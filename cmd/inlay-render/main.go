// Command inlay-render renders files inside users' pods, when those start. Inlay runs it; people have no need to.
// It is apart from inlay-agent so that a sidecar does not carry the parsers.
package main

import (
	"fmt"
	"os"

	"github.com/inlay-k8s/inlay/jobs/agent/startrender"
)

func main() {
	if err := startrender.Run(os.Args[1:], os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "inlay-render:", err)
		os.Exit(1)
	}
}
