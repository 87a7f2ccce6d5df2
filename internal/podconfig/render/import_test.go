package render

import (
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

func TestImport(t *testing.T) {
	for _, test := range []struct {
		format        v1alpha1.Format
		content, want string
	}{
		{
			"oslo", "\ufeff[DEFAULT]\r\ndebug = true\r\nn = 010\r\n[S]\r\nm = 1\r\n[s]\r\nm = ' a'",
			`{"S":{"m":{"type":"multistring","values":[1," a"]}},"default":{"debug":true,"n":"010"}}`,
		},
		{
			"oslo", "[s]\na = pa$$word\nb = $a/\\$x\nc = $a\n[default]\n",
			`{"[default]":{},"s":{"a":{"literal":"pa$word"},"b":{"template":"$a{text1}","values":{"text1":"/$x"}},"c":"$a"}}`,
		},
		{"oslo", "[s]\nmisc = a\n", `{"override":"[s]\nmisc = a\n"}`},
		{
			"oslo", "a = 1\n[s]\nb\n",
			"line 1 comes before any section; put a header such as [DEFAULT] above it\nline 3 is not",
		},
		{"paste", "[app:a]\nb = 5%% %(here)s\n", `{"app:a":{"b":"5% %(here)s"}}`},
		{"paste", "[a]\n[a]\n", "line 2 repeats a section"},
		{"ini", "[mysqld]\nskip-networking\n", `{"override":"[mysqld]\nskip-networking\n"}`},
		{"ini", "[Peer]\na = 1\n[Peer]\nb = 2\n", `{"override":`},
		{"ini", "a = 1\n[s]\nb = 2\n", `{"[]":{"a":1},"s":{"b":2}}`},
		{
			"ini", "[uwsgi]\nif-env = A\nprocesses = 1\nendif =\nmaster = true\n",
			`{"override":"[uwsgi]\nif-env = A\nprocesses = 1\nendif`,
		},
		{"uwsgi", "[uwsgi]\nb = 1\na = 2\n", `{"override":`},
		{"uwsgi", "[uwsgi]\na = %d\na = 5%%\n", `{"uwsgi":{"a":{"type":"multistring","values":["%d","5%%"]}}}`},
		{"mysql", "[client]\na = 'b#\\sc' # d\n", `{"client":{"a":"b# c"}}`},
		{"mysql", "[client]\ra = 1\r", "line 1 holds the whole file"},
		{"grafana", "a = 1\n[s]\nb = `c;`\n", `{"[]":{"a":1},"s":{"b":"c;"}}`},
		{"properties", "a.b : \\u00e9\n", `{"a.b":"é"}`},
		{"postgresql", "a 'b''c'\nd = 1\n", `{"a":"b'c","d":1}`},
		{"redis", "a yes\nb true\nbind c d\ne f g\n", `{"a":"yes","b":"true","bind":"c d","e":["f","g"]}`},
		{"rabbitmq", "a.b = true # c\n", `{"a.b":true}`},
		{"libvirt", "a = [1, '1']\nb = \"true\"\n", `{"a":[1,"1"],"b":"true"}`},
		{"policy", "# none\n", `{}`},
		{"policy", "a: '!'\n", `{"a":"!"}`},
		{"policy", "a: '!'\nb: false\n", "line 2: the rule is not text"},
		{"policy", "a: !\n", "line 1: the rule is not text"},
		{"policy", "a:\n", "line 1: the rule is not text"},
		{"yaml", "a: &x {b: [1, x]}\nc: *x\n", `{"a":{"b":[1,"x"]},"c":{"b":[1,"x"]}}`},
		{"yaml", "a: null\n", `{"override":`},
		{"yaml", "80: a\n", `{"override":`},
		{"yaml", "a: no\n", `{"override":`},
		{"yaml", "a: " + fromSecret, `{"override":`},
		{"yaml", "a: 1\n---\nb: 2\n", `{"override":`},
		{"json", "{", "line 1: not valid JSON"},
		{"raw", "\ufeffa\r\n", "{\"override\":\"\ufeffa\\r\\n\"}"},
		{"raw", "\xff", `{"override":{"base64":"/w=="}}`},
	} {
		conf, err := Import(test.format, []byte(test.content))
		got := string(conf)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%s %q:\ngot  %s\nwant %s", test.format, test.content, got, test.want)
		}
	}
}
