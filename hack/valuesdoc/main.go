package main

//go:generate go run . ../../docs/chart.md ../../charts/inlay ../../charts/inlay-zuul

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

const heading = `# Chart values

<!-- Generated from each chart's values.yaml by make generate. -->

Helm refuses a value that is not listed here. [Operations](operations.md) and [Zuul](zuul.md) say when to change which.
The values of inlay-config are the fields of a [PodConfig](podconfig.md).
`

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: valuesdoc PAGE CHART...")
	}
	page := []byte(heading)
	for _, chart := range os.Args[2:] {
		table, err := tableOf(filepath.Join(chart, "values.yaml"))
		if err != nil {
			log.Fatal(err)
		}
		page = fmt.Appendf(page, "\n## %s\n\n| Value | Default | Meaning |\n|---|---|---|\n%s",
			filepath.Base(chart), table)
	}
	if err := os.WriteFile(os.Args[1], page, 0o644); err != nil {
		log.Fatal(err)
	}
}

func tableOf(values string) (string, error) {
	data, err := os.ReadFile(values)
	if err != nil {
		return "", err
	}
	root, err := yamldoc.ParseOne(values, data)
	if err != nil {
		return "", err
	}
	return rows(values, "", root)
}

// rows gives a row to each key with a comment. A key without one must be a group of others.
func rows(file, prefix string, group *yaml.Node) (string, error) {
	var table strings.Builder
	for _, pair := range yamldoc.Pairs(group) {
		name := prefix + pair.Key.Value
		switch {
		case pair.Key.HeadComment != "":
			value, err := yamldoc.JSON(file, pair.Value)
			if err != nil {
				return "", err
			}
			meaning := strings.ReplaceAll(strings.TrimPrefix(pair.Key.HeadComment, "# "), "\n#", "")
			fmt.Fprintf(&table, "| `%s` | `%s` | %s |\n", name, value, meaning)
		case pair.Value.Kind == yaml.MappingNode && len(pair.Value.Content) > 0:
			inner, err := rows(file, name+".", pair.Value)
			if err != nil {
				return "", err
			}
			table.WriteString(inner)
		default:
			return "", yamldoc.Errorf(file, pair.Key, "%s needs a comment above it", name)
		}
	}
	return table.String(), nil
}
