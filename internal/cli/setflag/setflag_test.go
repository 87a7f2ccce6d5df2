package setflag

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func set(document jsontext.Value, text string, asText bool) (string, error) {
	assignments, err := Parse(text, asText)
	for _, assignment := range assignments {
		if document, err = assignment.Apply(document); err != nil {
			break
		}
	}
	return string(document), err
}

func TestSet(t *testing.T) {
	for text, want := range map[string]string{
		`a.c=TRUE,z=null`:             `{"a":{"b":9007199254740993,"c":true},"z":null}`,
		`a.b.c=1000000`:               `{"a":{"b":{"c":1000000}}}`,
		`a={0,0440,2.10,no,-1,},z=`:   `{"a":[0,"0440","2.10","no",-1,""],"z":""}`,
		`a=x=y\,z\\,paste\.app:v=日本語`: `{"a":"x=y,z\\","paste.app:v":"日本語"}`,
		`a[1].n=x,a[1].m[0][0]=y`:     `{"a":[null,{"m":[["y"]],"n":"x"}]}`,
	} {
		if got, err := set([]byte(`{"a":{"b":9007199254740993}}`), text, false); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
	if got, err := set(nil, "a=true,b={1}", true); got != `{"a":"true","b":["1"]}` {
		t.Errorf("as text: got %s, %v", got, err)
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"a":                              "a path has no value",
		"a=x,y":                          "a path has no value",
		"a..b=1":                         "a path has an empty key",
		"a[x]=1":                         "an index must be",
		"a[99999999]=1":                  "an index must be",
		"a={x":                           "a list lacks its closing }",
		strings.Repeat("a.", 40) + "a=1": "a path is deeper",
	} {
		if _, err := Parse(text, false); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s…", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`a.b\.c[1]={x,1},d=true`)
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := set([]byte("{}"), text, false); err == nil && !jsontext.Value(got).IsValid() {
			t.Errorf("wrote invalid JSON %q", got)
		}
	})
}

func TestLargeIndexesAreRefusedBeforeAnyListIsMade(t *testing.T) {
	for _, text := range []string{"a" + strings.Repeat("[65536]", 29) + "=1", "a[101]=1", "a[60].b[60]=1"} {
		var err error
		allocations := testing.AllocsPerRun(1, func() { _, err = set(nil, text, false) })
		if err == nil || !strings.Contains(err.Error(), "use editList") || allocations > 200 {
			t.Errorf("%.20s: got %v after %.0f allocations", text, err, allocations)
		}
	}
	if _, err := set(nil, "a[100]=1,a[200]=1", false); err != nil {
		t.Error(err)
	}
}
