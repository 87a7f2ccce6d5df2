package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

const canary = "c4nary"

// rendered renders the importer's only file, on base unless it names its own.
func rendered(t *testing.T, im *Importer, base []byte) (v1alpha1.File, render.Result) {
	t.Helper()
	configs, _, err := im.Result()
	if err != nil || len(configs) != 1 || len(configs[0].Spec.Files) != 1 {
		t.Fatalf("got %v, %v; want one file", configs, err)
	}
	config := configs[0]
	var in render.Input
	var file v1alpha1.File
	for key := range config.Spec.Files {
		file = config.Spec.Files[key]
		in = render.Input{
			Path:   file.Path,
			Format: file.Format,
			Base:   base,
			Layers: []render.Layer{{Config: podconfig.KeyOf("test"), File: key, Conf: config.Spec.Conf[key].Raw}},
		}
	}
	if file.Base != nil && file.Base.SecretKeyRef != nil {
		in.Base = im.secrets[file.Base.SecretKeyRef.Key]
	}
	in.Values = map[render.Ref][]byte{}
	for key, value := range im.secrets {
		in.Values[render.Ref{Kind: render.Secret, Name: im.secretName(), Key: key}] = value
	}
	result := render.File(in)
	if refusals := result.Findings.Refusals(); len(refusals) > 0 {
		t.Fatalf("the import is refused: %v", refusals)
	}
	return file, result
}

func differences(original []byte, result render.Result) []render.Change {
	return render.Diff(render.Stored(original, false), result)
}

func TestRealFilesMeanTheSame(t *testing.T) {
	files := os.DirFS(shareddata.Path(t, "openstack-helm"))
	names, _ := fs.Glob(files, "*/etc/*.*")
	dropIns, _ := fs.Glob(files, "*/etc/*.d/*")
	for _, name := range append(names, dropIns...) {
		if strings.HasSuffix(name, ".d") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			content, err := fs.ReadFile(files, name)
			if err != nil {
				t.Fatal(err)
			}
			im := New(Options{Name: "test"})
			if err := im.AddFile("/"+name, content); err != nil {
				t.Fatal(err)
			}
			file, result := rendered(t, im, nil)
			changes := differences(content, result)
			if len(changes) > 0 || file.Format == v1alpha1.FormatRaw || !file.Base.Empty {
				t.Errorf("imported as %+v, with differences %v", file, changes)
			}
			for _, conf := range im.spec.Conf {
				text := string(conf.Raw)
				if strings.Contains(text, ":password@") || strings.Contains(text, `"password":"password"`) {
					t.Errorf("a password is left in %s", text)
				}
			}
		})
	}
}

// Each option that an import gives must be one that the chart renders, with the same value. Those that the chart
// renders beyond them must be ones that its templates compute: absent from the values, or placeholders there.
func TestRealValuesGiveWhatTheChartRenders(t *testing.T) {
	for _, test := range []struct {
		chart, entry, file string
	}{
		{chart: "nova", entry: "nova", file: "nova.conf"},
		{chart: "nova", entry: "paste", file: "api-paste.ini"},
		{chart: "nova", entry: "logging", file: "logging.conf"},
		{chart: "nova", entry: "policy", file: "policy.yaml"},
		{chart: "nova", entry: "api_audit_map", file: "api_audit_map.conf"},
		{chart: "nova", entry: "nova_api_uwsgi", file: "nova-api-uwsgi.ini"},
		{chart: "nova", entry: "rootwrap", file: "rootwrap.conf"},
		{chart: "keystone", entry: "keystone", file: "keystone.conf"},
		{chart: "keystone", entry: "logging", file: "logging.conf"},
		{chart: "keystone", entry: "policy", file: "policy.yaml"},
		{chart: "keystone", entry: "access_rules", file: "access_rules.json"},
	} {
		t.Run(test.chart+"/"+test.file, func(t *testing.T) {
			var values Values
			err := values.Merge("values.yaml", shareddata.Read(t, path.Join("openstack-helm", test.chart, "values.yaml")))
			if err != nil {
				t.Fatal(err)
			}
			im := New(Options{Name: test.chart})
			if err := im.AddValues(path.Join("/etc", test.chart, test.file), &values, test.entry); err != nil {
				t.Fatal(err)
			}
			charts := shareddata.Read(t, path.Join("openstack-helm", test.chart, "etc", test.file))
			if _, onTop := rendered(t, im, charts); len(differences(charts, onTop)) > 0 {
				t.Errorf("laid on the chart's own file, the import changes %v", differences(charts, onTop))
			}

			entry, _ := values.entry(test.entry)
			_, alone := rendered(t, im, nil)
			for _, change := range differences(charts, alone) {
				section, option, _ := strings.Cut(strings.TrimPrefix(change.Option, "["), "] ")
				given := string(membersOf(membersOf(entry)[section])[option])
				if change.Kind != render.Removed || !slices.Contains([]string{"", "null", `""`}, given) {
					t.Errorf("%v, though the values give %s", change, given)
				}
			}
		})
	}
}

func TestCredentialsGoToTheSecret(t *testing.T) {
	for _, test := range []struct{ path, content, wantInConfig string }{
		{"/a.conf", "[a]\npassword = c4nary\nssl_key = /etc/key.pem\nsend_token = true", `"ssl_key":"/etc/key.pem"`},
		{"/a.conf", "[a]\npassword = c4nary\\$word", "secretKeyRef"},
		{"/a.conf", "[a]\npassword = 123456789\nmemcache_secret_key = c4nary", `"password":{"secretKeyRef"`},
		{"/a.conf", "[a]\npassword = ${b.password}\n[b]\npassword = c4nary", `"password":"${b.password}"`},
		{
			"/a.conf", "[a]\nurl = rabbit://u:c4nary@one:1,u:c4nary2@$my_ip:2/v",
			`rabbit://u:{password}@one:1,u:{password2}@$my_ip:2/v`,
		},
		{"/a.conf", "[a]\nurl = mysql://u:p@c4nary@db/x", `"url":{"secretKeyRef"`},
		{"/a.conf", "[a]\nurl = mysql://db/x?password=c4nary", `"url":{"secretKeyRef"`},
		{"/a.conf", "[a]\nurl = mysql://u:c4nary$suffix@db/x", ""},
		{"/a.conf", "[a]\ndevice = id:1,san_password:c4nary\ndevice = id:2", `"id:2"`},
		{"/api-paste.ini", "[filter:a]\nadmin_password = c4nary%%", "secretKeyRef"},
		{"/clouds.yaml", "clouds: {a: {auth: {username: me, password: c4nary}}}", `"username":"me"`},
		{"/clouds.yaml", "password: 123456789", ""},
		{"/my.cnf", "[client]\npassword = 'c4nary#'", `"password":{"secretKeyRef"`},
		{"/my.cnf", "[client]\npassword = c4nary\ncompress", "secretKeyRef"},
		{"/app.ini", "[uwsgi]\nenv = PASSWORD=c4nary%d", ""},
		{"/grafana.ini", "[a]\npassword = c4nary\nsecret = $__file{/s}", `"secret":"$__file{/s}"`},
		{"/a.properties", "db.password : c4nary", `"db.password":{"secretKeyRef"`},
		{"/postgresql.conf", "primary_conninfo = 'host=a password=c4nary'", "secretKeyRef"},
		{"/redis.conf", "requirepass c4nary\nport 1", `"port":1`},
		{"/redis.conf", "user app on ~* >c4nary", ""},
		{"/redis.conf", "include /a\nmasterauth c4nary", "secretKeyRef"},
		{"/rabbitmq.conf", "default_pass = c4nary", `"default_pass":{"secretKeyRef"`},
		{"/qemu.conf", "vnc_password = \"c4nary\"\nport = \"1\"", `"port":"1"`},
		{"/tls.pem", "-----BEGIN PRIVATE KEY-----\nc4nary\n", "secretKeyRef"},
		{"/store.jks", "\xfe\xedc4nary", "secretKeyRef"},
	} {
		t.Run(test.content, func(t *testing.T) {
			im := New(Options{Name: "test"})
			if err := im.AddFile(test.path, []byte(test.content)); err != nil {
				t.Fatal(err)
			}
			if _, result := rendered(t, im, nil); len(differences([]byte(test.content), result)) > 0 {
				t.Errorf("the file became %q", result.Content)
			}
			texts := im.Notes
			for _, conf := range im.spec.Conf {
				texts = append(texts, string(conf.Raw))
			}
			public := strings.Join(texts, " ")
			if strings.Contains(public, canary) || strings.Contains(public, "123456789") ||
				strings.Contains(public, "base64") || !strings.Contains(public, test.wantInConfig) {
				t.Errorf("got %s; want no credential, and %s", public, test.wantInConfig)
			}
		})
	}
}

func TestValues(t *testing.T) {
	var values Values
	for _, text := range []string{
		"conf:\n" +
			"  plugins: {ml2: {DEFAULT: {a: 1, gone: 2, connection: '', port: null, big: 1000000}}}\n" +
			"  flag: false\n" +
			"  wsgi: '{{ .Values.x }}'",
		"replicas: 2",
		"conf:\n" +
			"  plugins: {ml2: {DEFAULT: {a: false, gone: null}}}\n" +
			"  bad: {db: {password: c4nary$word}}\n" +
			"  ceph: {enabled: true}\n" +
			"  policy: {rule: false}",
	} {
		if err := values.Merge("values.yaml", []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	im := New(Options{Name: "test"})
	if err := im.AddValues("/etc/ml2_conf.ini", &values, "plugins.ml2"); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(`{"default":{"a":false,"big":1000000}}`, string(im.spec.Conf["ml2_conf_ini"].Raw)); diff != "" {
		t.Error(diff)
	}
	for _, test := range []struct{ entry, path, want string }{
		{"plugin", "/a.conf", `did you mean "plugins"?`},
		{"flag", "/a.conf", "it is not a file"},
		{"wsgi", "/a.conf", "it holds a Helm template"},
		{"ceph", "/a.conf", `"enabled" is not a section of options`},
		{"ceph", "/a", "add --format a=FORMAT"},
		{"bad", "/a.conf", "conf.a_conf.db.password looks like a credential"},
		{"policy", "/policy.yaml", "conf.policy_yaml.rule: "},
		{"plugins.ml2", "/etc/ml2_conf.ini", "another file already goes to /etc/ml2_conf.ini"},
	} {
		err := im.AddValues(test.path, &values, test.entry)
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), canary) {
			t.Errorf("%s: got %v, want %s", test.entry, err, test.want)
		}
	}
}

func TestChartFilesMeanTheSame(t *testing.T) {
	for name, want := range map[string]v1alpha1.Format{
		"my.cnf": "mysql", "rabbitmq.conf": "rabbitmq", "redis.conf": "redis", "server.properties": "properties",
		"nginx.conf": "raw", "fluent-bit.conf": "raw", "Corefile": "raw", "prometheus.yml": "yaml",
	} {
		content := shareddata.Read(t, "charts/"+name)
		im := New(Options{Name: "test"})
		if err := im.AddFile("/"+name, content); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		file, result := rendered(t, im, nil)
		if changes := differences(content, result); len(changes) > 0 || file.Format != want {
			t.Errorf("%s is imported as %s, with differences %v", name, file.Format, changes)
		}
	}
}

func TestOverridesForSomeNodes(t *testing.T) {
	var values Values
	err := values.Merge("values.yaml", []byte(`
conf:
  neutron: {DEFAULT: {rpc_workers: 2}}
  overrides:
    neutron_ovs-agent:
      labels:
        - label: {key: nic, values: [Fast, fast]}
          conf: {neutron: {DEFAULT: {rpc_workers: 4}}}
      hosts:
        - name: cmp1
          conf: {neutron: {DEFAULT: {rpc_workers: 7}}, plugins: {ovs: {agent: {a: 1}}}}
        - name: cmp2
          conf: {other: {}}
`))
	if err != nil {
		t.Fatal(err)
	}
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{"application": "neutron"}}
	im := New(Options{Name: "net", Selector: selector})
	err = errors.Join(im.AddValues("/neutron.conf", &values, "neutron"),
		im.AddValues("/ovs_agent.ini", &values, "plugins.ovs"))
	if err != nil {
		t.Fatal(err)
	}
	configs, _, err := im.Result()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range configs {
		got = append(got,
			fmt.Sprintf("%s %d %s %v %s %s", c.Name, c.Spec.Priority, metav1.FormatLabelSelector(c.Spec.Selector),
				c.Spec.NodeSelector, c.Spec.Conf["neutron_conf"].Raw, c.Spec.Conf["ovs_agent_ini"].Raw))
	}
	const agents = "application=neutron,component in (neutron-ovs-agent,ovs-agent)"
	want := []string{
		`net 0 application=neutron map[] {"default":{"rpc_workers":2}} {}`,
		`net-ovs-agent-cmp1 2 ` + agents +
			` map[kubernetes.io/hostname:cmp1] {"default":{"rpc_workers":7}} {"agent":{"a":1}}`,
		`net-ovs-agent-fast 1 ` + agents + ` map[nic:Fast] {"default":{"rpc_workers":4}} `,
		`net-ovs-agent-fast-2 1 ` + agents + ` map[nic:fast] {"default":{"rpc_workers":4}} `,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
