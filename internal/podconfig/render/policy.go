package render

import (
	"cmp"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/podconfig/format/tree"
	"github.com/inlay-k8s/inlay/internal/text"
)

const onlyStrings = `oslo.policy takes most values that are not text to allow everyone; ` +
	`write a quoted rule, "!" to deny everyone or "@" to allow everyone`

// mergePolicy renders a file for oslo.policy, which reads YAML and JSON under any name.
func mergePolicy(r *rendering, base source, layers []layer) format.Document {
	// Even without a schema, no override gets through that could open the service up.
	base.at.warnOnly = !base.override
	f := openTree(r, policySyntax(r.in.Path, base.content), base)
	if f.root != nil && !f.root.Is(tree.Map) {
		at := base.at
		if len(layers) > 0 {
			at = r.file
		}
		r.report.refuse(at, "%s is not a map of rules; mend it", base.at)
		return f
	}
	if !f.checkBase(len(layers) > 0) {
		return f
	}

	shadows := policyShadows(r)
	for _, l := range layers {
		if !r.isMap(l, "rules") {
			continue
		}
		rules := cmp.Or(f.root, &tree.Node{Kind: tree.Map})
		f.root = rules.Edit(keyNodes(l.conf.keys(), true), func(name string, old *tree.Node) *tree.Node {
			for _, path := range shadows[name] {
				r.report.warn(l.at.key(name), "%s also sets this rule, and wins; make the change in that file", path)
			}
			return mergeRule(f, l.at.key(name), old, l.conf.get(name))
		})
	}
	if f.root != nil {
		for _, rule := range f.root.Entries {
			if !isRuleText(rule.Value) {
				r.report.refuse(base.at.atLine(int(rule.Key.Line)), "the rule is not text, and "+onlyStrings)
			}
		}
	}
	f.write()
	return f
}

// policySyntax is YAML, in which a base that is JSON stays JSON. Only a base with no rules goes by the file's name.
func policySyntax(path string, base []byte) tree.Syntax {
	content := strings.TrimSpace(string(text.Decode(base)))
	if strings.HasSuffix(path, ".json") && (content == "" || content == "{}") {
		return tree.JSON
	}
	return tree.YAML
}

// isRuleText reports whether PyYAML surely reads a rule as a string. An unquoted rule always holds a colon.
func isRuleText(rule *tree.Node) bool {
	return rule.Is(tree.String) && rule.Tag == "" && (rule.Quoted || strings.Contains(rule.Text, ":"))
}

// mergeRule returns what a rule becomes, or nil if it is to go.
func mergeRule(f *treeFile, at location, old *tree.Node, n *node) *tree.Node {
	if n.get("unset") != nil {
		return f.merge(at, old, n)
	}
	report, given := f.r.report, n.get("literal")
	if !n.is('"') && textForm(n) == "" || given != nil && !given.is('"') {
		report.refuse(at, "is %s, and "+onlyStrings+"%s", n.kindName(), formHint(n.keys()))
		return old
	}
	rule, ok := f.buildText(at, n)
	switch {
	case !ok:
		return old
	case rule.Text == "":
		report.refuseIfStrict(at, `an empty rule allows everyone, and an unquoted ! in YAML arrives as one; `+
			`write "@" to allow everyone or "!" to deny everyone`)
	case !wellFormedRule(rule.Text):
		report.refuseIfStrict(at, "%s is not a rule that oslo.policy can read, so it denies everyone; "+
			"write checks such as role:admin, joined by and, or and not", describe(rule.Text, f.origin(rule).secretLabel))
	}
	f.r.conflicts.record(at, at.keys, rule.String())
	return rule
}

// wellFormedRule follows oslo.policy's grammar: checks joined by and, or and not, in balanced brackets.
func wellFormedRule(rule string) bool {
	depth, wantCheck := 0, true
	for word := range strings.FieldsFuncSeq(rule, format.IsSpace) {
		opened := strings.TrimLeft(word, "(")
		bare := strings.TrimRight(opened, ")")
		if opened != word && !wantCheck {
			return false
		}
		switch strings.ToLower(bare) {
		case "":
		case "and", "or":
			if wantCheck {
				return false
			}
			wantCheck = true
		case "not":
			if !wantCheck {
				return false
			}
		default:
			if !wantCheck || format.IsQuoted(opened) || bare != "@" && bare != "!" && !strings.Contains(bare, ":") {
				return false
			}
			wantCheck = false
		}
		depth += len(word) - len(opened) - (len(opened) - len(bare))
		if depth < 0 || bare != opened && wantCheck {
			return false
		}
	}
	return depth == 0 && !wantCheck
}

// policyShadows returns, for each rule, the drop-ins that set it.
func policyShadows(r *rendering) map[string][]string {
	shadows := map[string][]string{}
	for _, dropIn := range r.in.DropIns {
		// A drop-in that cannot be read shadows nothing.
		rules := tree.YAML.Read(dropIn.Content).Root
		if !rules.Is(tree.Map) {
			continue
		}
		for _, rule := range rules.Entries {
			shadows[rule.Key.Text] = append(shadows[rule.Key.Text], format.Printable(dropIn.Path))
		}
	}
	return shadows
}
