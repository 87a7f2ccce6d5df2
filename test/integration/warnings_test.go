package integration

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/test/kube"
)

func TestTheLastOfManyWarningsCountsTheRest(t *testing.T) {
	t.Parallel()
	s := kube.Space{Cluster: cluster.Cluster, T: t, Name: namespace(t)}
	warningsFor := func(count int) []string {
		var options []string
		for i := range count {
			options = append(options, fmt.Sprintf("option%d: $other%[1]d", i))
		}
		config := kube.PodConfig(fmt.Sprint("warns-", count), `selector: {matchLabels: {app: none}},
			files: {f: {path: /etc/f.conf, format: oslo, base: {empty: true}}},
			conf: {f: {default: {`+strings.Join(options, ", ")+`}}}`)
		return strings.Split(s.Put(config), "\n")
	}

	total := len(warningsFor(1)) + 39
	warnings := warningsFor(40)
	shown := len(warnings) - 1
	s.Holds(warnings[shown], fmt.Sprintf("and %d more that did not fit", total-shown))
}
