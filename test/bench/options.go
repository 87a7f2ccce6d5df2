package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// A usual schema is about the size of nova's, one of OpenStack's largest: 1,000 options with 250 kB of help.
const (
	usualSections     = 50
	optionsPerSection = 20
	helpWords         = 40
)

// option is one entry of oslo-config-generator's JSON.
type option struct {
	Name           string     `json:"name"`
	Dest           string     `json:"dest"`
	Type           string     `json:"type"`
	Help           string     `json:"help"`
	Default        any        `json:"default"`
	Choices        [][]string `json:"choices"`
	DeprecatedOpts []string   `json:"deprecated_opts"`
}

type optionGroup struct {
	Opts []option `json:"opts"`
}

var helpVocabulary = strings.Fields(`the a of to for when each this is not set number seconds worker request queue
	connection timeout retry limit cache service host value default enables before after between failed maximum`)

// generateOptions returns that many sections of made-up options, and the three options that shopConfig sets.
func generateOptions(sections int) map[string]optionGroup {
	random := rand.New(rand.NewPCG(1, 1))
	newOption := func(name, kind string, value any) option {
		words := make([]string, helpWords)
		for i := range words {
			words[i] = helpVocabulary[random.IntN(len(helpVocabulary))]
		}
		return option{
			Name: name, Dest: name, Type: kind + " value", Help: strings.Join(words, " ") + ".", Default: value,
			Choices: [][]string{}, DeprecatedOpts: []string{},
		}
	}
	all := map[string]optionGroup{
		"DEFAULT":  {[]option{newOption("debug", "boolean", false), newOption("workers", "integer", 1)}},
		"database": {[]option{newOption("connection", "string", "sqlite://")}},
	}
	for i := range sections {
		var options []option
		for j := range optionsPerSection / 4 {
			options = append(options,
				newOption(fmt.Sprint("timeout_", j), "integer", 30),
				newOption(fmt.Sprint("enable_", j), "boolean", true),
				newOption(fmt.Sprint("endpoint_", j), "string", "localhost"),
				newOption(fmt.Sprint("ratio_", j), "floating point", 1.5),
			)
		}
		all[fmt.Sprint("section_", i)] = optionGroup{options}
	}
	return all
}

// generatorOutput returns the sections as oslo-config-generator prints them.
func generatorOutput(sections map[string]optionGroup) (string, error) {
	text, err := json.MarshalIndent(map[string]any{"options": sections, "deprecated_options": map[string]any{}}, "",
		"  ")
	return string(text), err
}

// baseFile sets the first two options of each section, which makes about 100 for a usual schema.
func baseFile(sections map[string]optionGroup) string {
	var file strings.Builder
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		fmt.Fprintf(&file, "[%s]\n", name)
		options := sections[name].Opts
		for _, o := range options[:min(2, len(options))] {
			fmt.Fprintf(&file, "%s = %v\n", o.Name, o.Default)
		}
	}
	return file.String()
}
