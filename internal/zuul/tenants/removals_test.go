package tenants

import (
	"slices"
	"strings"
	"testing"
)

func TestCheckRemovals(t *testing.T) {
	sized := func(n int) string { return projects("", numbered(n)) }
	const noConfigProject = `tenant "t" would keep none of its config-projects ["base"], which hold its pipelines`
	for _, tc := range []struct{ before, after, want string }{
		{sized(5), sized(0), ""},
		{sized(24), sized(18), ""},
		{sized(23), sized(17), `tenant "t" would lose 6 of its 23 projects`},
		{sized(6), strings.ReplaceAll(sized(6), "{g:", "{h:"), `tenant "t" would lose 6 of its 6 projects`},
		{sized(10), projects(numbered(10), ""), ""},
		{projects("base, more", ""), projects("more", ""), ""},
		{projects("base", ""), projects("", ""), noConfigProject},
		{projects("base", ""), projects("bsae", ""), noConfigProject},
		{projects("base", ""), projects("", "base"), noConfigProject},
	} {
		got := ""
		if err := diffOf(t, tc.before, tc.after).CheckRemovals(nil); err != nil {
			got, _, _ = strings.Cut(err.Error(), "\n")
		}
		expectText(t, got, tc.want)
	}
}

func TestApprovalCoversOnlyTheTenantsThatItNames(t *testing.T) {
	changes := diffOf(t, projects("", "a")+"- tenant: {name: u}\n- tenant: {name: v}", "- tenant: {name: w}")
	expectText(t, changes.CheckRemovals([]string{"u"}).Error(),
		`tenant "t" would be removed, with its 1 project`,
		`tenant "v" would be removed, with its 0 projects`,
		"to keep a tenant that the repository does not define, add it to extraTenants",
		`if the loss is meant, put the line "Allow-Removals: t, v" in the commit's message, or pass --allow-removals`)
	if err := changes.CheckRemovals([]string{"t", "u", "v"}); err != nil {
		t.Error(err)
	}
}

func TestApprovals(t *testing.T) {
	got := Approvals([]string{
		"Retire two\r\n\r\nAllow-Removals: a, b\r\nChange-Id: I1\r\n",
		"* squashed\n\nallow-removals:c\n\n* Do not write Allow-Removals: d\n> Allow-Removals: e",
	})
	if !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %q", got)
	}
}

func TestDiffFromWhatZuulHasLoaded(t *testing.T) {
	file, err := Read("f", []byte(projects("base: {load-branch: main}", "b, a, unloaded")))
	if err != nil {
		t.Fatal(err)
	}
	loaded := []Tenant{{Name: "other"}, {Name: "t", Projects: []Project{
		{Name: "a", Connection: "g"}, {Name: "b", Connection: "g", Trusted: true},
		{Name: "base", Connection: "g", Trusted: true}, {Name: "extra", Connection: "g"},
	}}}
	expectText(t, Diff(AsLoaded(file, loaded), file).String(), `~ tenant t (4 projects)
    + project unloaded (g)
    ~ project b (g) is no longer trusted
    - project extra (g)
- tenant other (0 projects)
1 tenant removed, 1 tenant changed, 1 project added, 1 project removed, 1 project changed
`)
}
