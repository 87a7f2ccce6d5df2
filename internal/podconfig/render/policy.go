package render

import (
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"

	"go.yaml.in/yaml/v4"
)

const onlyStrings = `oslo.policy takes most values that are not text to allow everyone; write a quoted rule, "!" to deny everyone or "@" to allow everyone`

// mergePolicy renders a file for oslo.policy, which reads YAML and JSON under any name.
func mergePolicy(r *rendering, base source, layers []layer) format.Document {
	// Even without a schema, no override gets through that could open the service up.
	base.at.warnOnly = !base.override
	f := r.readTree(base, layers, false)
	f.json = strings.HasSuffix(r.in.Path, ".json") && (f.root == nil || isJSON(base.content))
	if f.root != nil && f.root.Kind != yaml.MappingNode {
		at := base.at
		if len(layers) > 0 {
			at = r.file
		}
		r.report.refuse(at, "%s is not a map of rules; mend it", base.at)
		return f
	}
	if f.root == nil {
		f.root = &yaml.Node{Kind: yaml.MappingNode}
	}

	shadows := r.policyShadows()
	for _, l := range layers {
		if !f.r.isMap(l, "rules") {
			continue
		}
		f.edited = true
		editMapping(f.root, l.conf.keys(), true, func(name string, old *yaml.Node) *yaml.Node {
			for _, path := range shadows[name] {
				r.report.warn(l.at.key(name), "%s also sets this rule, and wins; make the change in that file", path)
			}
			return f.rule(l.at.key(name), old, l.conf.get(name))
		})
	}
	for i := 1; i < len(f.root.Content); i += 2 {
		if !isRuleText(f.root.Content[i]) {
			r.report.refuse(base.at.atLine(f.root.Content[i-1].Line), "the rule is not text, and "+onlyStrings)
		}
	}
	return f
}

// isRuleText reports whether PyYAML surely reads a rule as a string. It takes more plain
// words for booleans than our parser does, but an unquoted rule always holds a colon.
func isRuleText(rule *yaml.Node) bool {
	return isString(rule) && rule.Tag != "!" && (rule.Style&yaml.DoubleQuotedStyle != 0 || strings.Contains(rule.Value, ":"))
}

// rule returns what a rule becomes, or nil if it is to go.
func (f *treeFile) rule(at location, old *yaml.Node, n *node) *yaml.Node {
	if n.get("unset") != nil {
		return f.merge(at, old, n)
	}
	if given := n.get("literal"); !n.is('"') && textForm(n) == "" || given != nil && !given.is('"') {
		f.r.report.refuse(at, "is %s, and "+onlyStrings+"%s", n.kindName(), formHint(n.keys()))
		return old
	}
	value, ok := f.utf8Text(at, n)
	if !ok {
		return old
	}
	switch rule := value.String(); {
	case rule == "":
		f.r.report.refuseIfStrict(at, `an empty rule allows everyone, and an unquoted ! in YAML arrives as one; write "@" to allow everyone or "!" to deny everyone`)
	case !wellFormedRule(rule):
		f.r.report.refuseIfStrict(at, "%s is not a rule that oslo.policy can read, so it denies everyone; write checks such as role:admin, joined by and, or and not", value.describe())
	}
	built := stringNode(value.String(), true)
	if !f.r.conflicts.record(at, at.keys, flowText(built)) {
		return old
	}
	f.hidden[built] = value.secretLabel != ""
	return built
}

// wellFormedRule follows oslo.policy's grammar: checks joined by and, or and not, in balanced brackets.
func wellFormedRule(rule string) bool {
	depth, wantCheck := 0, true
	for word := range strings.FieldsFuncSeq(rule, isSpace) {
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
			if !wantCheck || isQuoted(opened) || bare != "@" && bare != "!" && !strings.Contains(bare, ":") {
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
func (r *rendering) policyShadows() map[string][]string {
	shadows := map[string][]string{}
	for _, dropIn := range r.visibleDropIns("") {
		// A drop-in that cannot be read shadows nothing.
		if root, _, _ := parseTree(dropIn.Content, false); root != nil && root.Kind == yaml.MappingNode {
			for i := 0; i < len(root.Content); i += 2 {
				name := root.Content[i].Value
				shadows[name] = append(shadows[name], printable(dropIn.Path))
			}
		}
	}
	return shadows
}
