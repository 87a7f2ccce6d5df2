package tenants

import (
	"fmt"
	"maps"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/inlay-k8s/inlay/internal/text"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants/pyre"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// rule validates the value n. Its findings name n as what.
type rule func(c *checker, n *yaml11.Node, what string)

// fields are the keys that a map may have.
type fields map[string]rule

func union(a, b fields) fields {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return all
}

func object(known fields, required ...string) rule {
	return func(c *checker, n *yaml11.Node, what string) {
		if !c.report.expect(n, yaml11.Map, what) {
			return
		}
		for _, key := range required {
			if n.Get(key) == nil {
				c.report.fail(n, "%s has no %s", what, key)
			}
		}
		for key, value := range n.Pairs() {
			check := known[key.Text]
			switch {
			case check != nil:
				check(c, value, key.Text)
			case slices.Contains(c.options.AllowKeys, key.Text):
				anything(c, value, key.Text)
			default:
				hint := unknownKeyHint(key.Text, slices.Sorted(maps.Keys(known)))
				c.report.fail(key, "%s has the unknown key %q%s", what, key.Text, hint)
			}
		}
	}
}

// unknownKeyHint ends a message about a word that Zuul does not know.
func unknownKeyHint(word string, known []string) string {
	bare, prefixed := strings.CutPrefix(word, optionPrefix)
	if prefixed && slices.Contains(known, bare) {
		return fmt.Sprintf("; write %q, since the prefix %s is only for resources/", bare, optionPrefix)
	}
	if prefixed {
		return "; keys with the prefix " + optionPrefix + " are only for resources/"
	}
	if hint := text.Hint(word, known); hint != "" {
		return hint
	}
	return "; if your Zuul knows it, add it to allowKeys"
}

func oneOrMore(item rule) rule {
	return func(c *checker, n *yaml11.Node, what string) {
		if n.Absent() {
			c.report.fail(n, "%s is empty; write [] for none", what)
		}
		for each := range n.Each() {
			item(c, each, what)
		}
	}
}

// listOf is for the lists that Zuul's schema lets be one name, which its loader then takes letter by letter.
func listOf(item rule) rule {
	return func(c *checker, n *yaml11.Node, what string) {
		if c.report.expect(n, yaml11.List, what) {
			oneOrMore(item)(c, n, what)
		}
	}
}

func mapOf(value rule) rule {
	return func(c *checker, n *yaml11.Node, what string) {
		if c.report.expect(n, yaml11.Map, what) {
			for k, v := range n.Pairs() {
				isString(c, k, "a key of "+what)
				value(c, v, k.Text)
			}
		}
	}
}

// anything refuses only what Zuul cannot store as JSON.
func anything(c *checker, n *yaml11.Node, what string) {
	if n.Kind == yaml11.Special {
		isString(c, n, what)
	}
	for i := range n.Items {
		anything(c, &n.Items[i], what)
	}
}

func isString(c *checker, n *yaml11.Node, what string) { c.isText(n, what) }
func boolean(c *checker, n *yaml11.Node, what string)  { c.report.expect(n, yaml11.Bool, what) }
func integer(c *checker, n *yaml11.Node, what string)  { c.report.expect(n, yaml11.Int, what) }

var texts = oneOrMore(isString)

func nonEmpty(c *checker, n *yaml11.Node, what string) {
	if c.isText(n, what) && n.Text == "" {
		c.report.fail(n, "%s is empty", what)
	}
}

// tenantName refuses what ZooKeeper does, since Zuul makes the name a part of paths there.
func tenantName(c *checker, n *yaml11.Node, what string) {
	nonEmpty(c, n, what)
	isDots := n.Text == "." || n.Text == ".."
	if isDots || strings.Contains(n.Text, "/") || strings.ContainsFunc(n.Text, unicode.IsControl) {
		c.report.fail(n, `Zuul cannot load a tenant named %q: the name may not be "." or "..", `+
			`or hold a slash or a control character`, n.Text)
	}
}

func source(c *checker, n *yaml11.Node, what string) {
	if !c.report.expect(n, yaml11.Map, what) {
		return
	}
	for name, lists := range n.Pairs() {
		known := c.options.Connections
		if c.isText(name, "a connection's name") && known != nil && !slices.Contains(known, name.Text) {
			c.report.fail(name, "Zuul has no connection %q%s", name.Text, text.Hint(name.Text, known))
		}
		sourceLists(c, lists, "connection "+name.Text)
	}
}

func projectList(options fields) rule {
	one := project(object(options))
	group := object(union(loadFields, fields{"projects": listOf(one)}))
	return listOf(func(c *checker, entry *yaml11.Node, what string) {
		switch {
		case !isGroup(entry):
			one(c, entry, what)
			return
		case len(entry.Items) == 2:
			c.report.fail(entry,
				"a group needs include or exclude beside projects; otherwise list its projects directly")
		}
		group(c, entry, "a group")
	})
}

func project(options rule) rule {
	return func(c *checker, entry *yaml11.Node, _ string) {
		name, value := splitEntry(entry)
		nonEmpty(c, name, "a project's name")
		if strings.ContainsFunc(name.Text, unicode.IsSpace) {
			c.report.warn(name, "the project name %q holds a space; is a dash missing on the next line?", name.Text)
		}
		switch {
		case value == nil:
		case len(entry.Items) > 2:
			c.report.fail(&entry.Items[2],
				"%q is beside %q in one entry; indent a project's options under its name, "+
					"and give a group its projects",
				entry.Items[2].Text, name.Text)
		case value.Absent():
			c.report.fail(name, "project %q has a colon but no options; remove the colon", name.Text)
		case value.Kind != yaml11.Map || len(value.Items) > 0:
			options(c, value, "project "+name.Text)
		}
	}
}

func untrustedOnly(c *checker, n *yaml11.Node, what string) {
	c.report.fail(n, "%s is only for untrusted projects", what)
}

func configClass(c *checker, n *yaml11.Node, what string) {
	if c.isText(n, what) && !slices.Contains(configClasses, n.Text) && !slices.Contains(c.options.AllowKeys, n.Text) {
		hint := unknownKeyHint(n.Text, configClasses)
		c.report.fail(n, "%s names %q, which is no kind of configuration item%s", what, n.Text, hint)
	}
}

func configPath(c *checker, n *yaml11.Node, what string) {
	if c.isText(n, what) && slices.Contains(defaultConfigPaths, n.Text) {
		c.report.fail(n, "%s must not name %s, which Zuul always reads", what, n.Text)
	}
}

func pattern(c *checker, n *yaml11.Node, what string) {
	if !c.isText(n, what) {
		return
	}
	if _, err := pyre.Compile(n.Text); err != nil {
		c.report.fail(n, "%s: %#q is not a Python regular expression: %v", what, n.Text, err)
	}
}

// alwaysList is for keys that Zuul's schema lets be one value, while its loader needs a list.
// When generating, a lone value is put in a list. Otherwise lone reports it.
func alwaysList(item, lone rule) rule {
	return func(c *checker, n *yaml11.Node, what string) {
		if n.Scalar() != "" && c.generating {
			*n = n.NewList(*n)
		} else if n.Scalar() != "" {
			lone(c, n, what)
		}
		oneOrMore(item)(c, n, what)
	}
}

const letterByLetter = "Zuul takes a lone %s letter by letter; put it in a list"

// dynamicBranches fails a lone pattern only if Zuul could not compile one of its letters.
var dynamicBranches = alwaysList(pattern, func(c *checker, n *yaml11.Node, what string) {
	if strings.ContainsAny(n.Text, `*+?()[\`) {
		c.report.fail(n, letterByLetter, what)
	} else {
		c.report.warn(n, letterByLetter, what)
	}
})

// labels fails any lone pattern: one that starts with ^ would allow, or forbid, every label.
var labels = alwaysList(labelPattern, func(c *checker, n *yaml11.Node, what string) {
	c.report.fail(n, letterByLetter, what)
})

var connectionNames = alwaysList(isString, func(c *checker, n *yaml11.Node, what string) {
	c.report.warn(n, "with a lone %s, Zuul allows any connection whose name is a part of %q; put it in a list",
		what, n.Text)
})

// labelPattern only warns: Zuul compiles these with RE2, and not until a job asks for a node.
func labelPattern(c *checker, n *yaml11.Node, what string) {
	if !c.isText(n, what) {
		return
	}
	if _, err := syntax.Parse(n.Text, syntax.Perl); err != nil {
		c.report.warn(n, "%s: %v", what, err)
	}
}

func ansibleVersion(c *checker, n *yaml11.Node, what string) {
	supported := c.options.AnsibleVersions
	if len(supported) == 0 {
		supported = DefaultAnsibleVersions()
	}
	// Zuul also takes a number, as Python prints it, which turns 2.10 into 2.1.
	number := n.Kind == yaml11.Int || n.Kind == yaml11.Float && !strings.HasSuffix(n.Text, "0")
	if (number || c.isText(n, what)) && !slices.Contains(supported, n.Text) {
		c.report.fail(n, "%s %q is not one of %s; if your Zuul has it, add it to ansibleVersions", what, n.Text,
			strings.Join(supported, ", "))
	}
}

func roleName(c *checker, n *yaml11.Node, what string) {
	if c.isText(n, what) && slices.Contains(builtInRoles, n.Text) {
		c.report.fail(n, "the role %q is built in; choose another name", n.Text)
	}
}

func conditionalPermission(c *checker, n *yaml11.Node, what string) {
	if n.Kind != yaml11.Map {
		boolean(c, n, what)
		return
	}
	object(fields{"conditions": object(fields{"project": isString, "ref": isString})})(c, n, what)
	conditions := n.Get("conditions")
	if conditions.Is(yaml11.Map) && len(conditions.Items) == 0 {
		c.report.fail(conditions, "the conditions of %s need a project or a ref", what)
	}
}
