package main

//go:generate go run . ../../manifests/crds ../../internal/cli/crd/rules.json

import (
	"fmt"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/internal/cli/crd"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
)

// ignoredKeywords need no check, because decoding into the Go types is at least as strict.
var ignoredKeywords = []string{
	"description", "type", "format", "default", "anyOf",
	"x-kubernetes-int-or-string", "x-kubernetes-map-type", "x-kubernetes-preserve-unknown-fields",
}

type definition struct {
	Spec struct {
		Names struct {
			Kind string `json:"kind"`
		} `json:"names"`
		Versions []struct {
			Schema struct {
				Root struct {
					Properties map[string]jsontext.Value `json:"properties"`
				} `json:"openAPIV3Schema"`
			} `json:"schema"`
		} `json:"versions"`
	} `json:"spec"`
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: crdrules DIRECTORY FILE")
	}
	if err := write(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func write(dir, file string) error {
	documents, err := manifest.Load([]string{dir}, nil)
	if err != nil {
		return err
	}
	rules := map[string]*crd.Rule{}
	for _, document := range documents {
		var d definition
		if err := document.DecodeKnown(&d); err != nil {
			return err
		}
		rule := new(crd.Rule)
		if err := readRule(d.Spec.Versions[0].Schema.Root.Properties["spec"], rule); err != nil {
			return fmt.Errorf("%s has a rule that package crd cannot check: %w", document.File, err)
		}
		rules[d.Spec.Names.Kind] = rule
	}
	data, err := json.Marshal(rules, json.Deterministic(true), jsontext.WithIndent(" "))
	if err != nil {
		return err
	}
	return os.WriteFile(file, append(data, '\n'), 0o644)
}

// readRule fails on a keyword that it does not know, so that a new one cannot go unchecked.
func readRule(schema []byte, rule *crd.Rule) error {
	var keywords map[string]jsontext.Value
	if err := json.Unmarshal(schema, &keywords); err != nil {
		return err
	}
	maps.DeleteFunc(keywords, func(name string, value jsontext.Value) bool {
		return slices.Contains(ignoredKeywords, name) || name == "x-kubernetes-list-type" && string(value) == `"atomic"`
	})
	kept, err := json.Marshal(keywords)
	if err != nil {
		return err
	}
	type flat crd.Rule // Only the rules below this one come back here.
	err = json.Unmarshal(kept, (*flat)(rule), json.RejectUnknownMembers(true),
		json.WithUnmarshalers(json.UnmarshalFunc(readRule)))
	maps.DeleteFunc(rule.Properties, func(_ string, field *crd.Rule) bool {
		data, _ := json.Marshal(field) // It was JSON a moment ago.
		return string(data) == "{}"
	})
	return err
}
