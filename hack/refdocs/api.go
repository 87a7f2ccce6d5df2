package main

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
)

const apiIntro = `# API

The fields of Inlay's resources. [The PodConfig guide](podconfig.md) and [the Zuul guide](zuul.md) show them in use,
and [file content](content.md) covers what goes under ` + "`conf`" + `.
`

// upstream names the fields whose insides Kubernetes documents.
var upstream = map[string]string{
	"selector":          "LabelSelector",
	"namespaceSelector": "LabelSelector",
	"volume":            "VolumeSource",
	"valueFrom":         "EnvVarSource",
	"resources":         "ResourceRequirements",
	"secretRef":         "LocalObjectReference",
	"conditions":        "list of Condition",
}

func api(root string) (string, error) {
	documents, err := manifest.Load([]string{filepath.Join(root, "manifests", "crds")}, nil)
	if err != nil {
		return "", err
	}
	var page strings.Builder
	page.WriteString(apiIntro)
	for _, document := range documents {
		var crd apiextensions.CustomResourceDefinition
		if err := document.DecodeKnown(&crd); err != nil {
			return "", err
		}
		for _, version := range crd.Spec.Versions {
			top := version.Schema.OpenAPIV3Schema
			scope := map[apiextensions.ResourceScope]string{
				apiextensions.ClusterScoped:   "cluster-scoped",
				apiextensions.NamespaceScoped: "namespaced",
			}
			fmt.Fprintf(&page, "\n## %s\n\n`%s/%s`, %s. %s\n", crd.Spec.Names.Kind, crd.Spec.Group, version.Name,
				scope[crd.Spec.Scope], cell(top.Description))
			if crd.Spec.Names.Kind == v1alpha1.ClusterPodConfigKind {
				page.WriteString("\nIt has every field of a [PodConfig](#podconfig), and one more.\n")
				top = withOnly(top, "namespaceSelector")
			}
			for _, part := range []string{"spec", "status"} {
				if schema, ok := top.Properties[part]; ok {
					fmt.Fprintf(&page, "\n| Field of `%s` | Type | Meaning |\n|---|---|---|\n", part)
					writeFields(&page, "", &schema)
				}
			}
		}
	}
	return page.String(), nil
}

// withOnly returns a resource's schema with no status, and one field in its spec.
func withOnly(top *apiextensions.JSONSchemaProps, field string) *apiextensions.JSONSchemaProps {
	spec := top.Properties["spec"]
	spec.Properties = map[string]apiextensions.JSONSchemaProps{field: spec.Properties[field]}
	return &apiextensions.JSONSchemaProps{Properties: map[string]apiextensions.JSONSchemaProps{"spec": spec}}
}

func writeFields(page *strings.Builder, path string, schema *apiextensions.JSONSchemaProps) {
	switch {
	case schema.Items != nil:
		writeFields(page, path+"[]", schema.Items.Schema)
	case schema.AdditionalProperties != nil:
		writeFields(page, path+".NAME", schema.AdditionalProperties.Schema)
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		field, fieldPath := schema.Properties[name], strings.TrimPrefix(path+"."+name, ".")
		kind := cmp.Or(upstream[name], typeName(&field))
		if slices.Contains(schema.Required, name) {
			kind += ", required"
		}
		if field.Default != nil {
			kind += fmt.Sprintf(", default `%s`", field.Default.Raw)
		}
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", fieldPath, kind, cell(field.Description))
		if upstream[name] == "" {
			writeFields(page, fieldPath, &field)
		}
	}
}

func typeName(schema *apiextensions.JSONSchemaProps) string {
	switch {
	case len(schema.Enum) > 0:
		var choices []string
		for _, choice := range schema.Enum {
			choices = append(choices, "`"+strings.Trim(string(choice.Raw), `"`)+"`")
		}
		return "one of " + strings.Join(choices, ", ")
	case schema.XIntOrString:
		return "integer or string"
	case schema.Items != nil:
		return "list of " + typeName(schema.Items.Schema)
	case schema.AdditionalProperties != nil:
		return "map of " + typeName(schema.AdditionalProperties.Schema)
	}
	return cmp.Or(schema.Type, "any")
}

// cell fits text into one cell of a table.
func cell(text string) string {
	return strings.ReplaceAll(escape(strings.Join(strings.Fields(text), " ")), "|", `\|`)
}

// escape keeps Markdown from reading text such as conf.<file> or *.conf as markup. Indented lines are code, and stay as
// they are.
func escape(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "  ") {
			out.WriteString("  " + line)
		} else {
			out.WriteString(strings.NewReplacer("<", `\<`, "*", `\*`, `\`, `\\`).Replace(line))
		}
	}
	return out.String()
}
