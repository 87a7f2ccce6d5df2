// Command valuesdoc writes the reference of a chart's values from the comments in its values.yaml.
package main

//go:generate go run . ../../charts/inlay/values.yaml ../../docs/chart.md

import (
	"fmt"
	"log"
	"os"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

const heading = `# Values of the inlay chart

<!-- Generated from charts/inlay/values.yaml by make generate. -->

Helm refuses a value that is not listed here. [Operations](operations.md) says when to change which.

| Value | Default | Meaning |
|---|---|---|
`

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: valuesdoc VALUES PAGE")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(values, page string) error {
	data, err := os.ReadFile(values)
	if err != nil {
		return err
	}
	root, err := yamldoc.ParseOne(values, data)
	if err != nil {
		return err
	}
	table, err := rows(values, "", root)
	if err != nil {
		return err
	}
	return os.WriteFile(page, []byte(heading+table), 0o644)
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
