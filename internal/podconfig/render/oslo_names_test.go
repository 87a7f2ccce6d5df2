package render

import (
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

func TestOsloNames(t *testing.T) {
	const doubtful = `{api: {prot: 1, legacy: x, debug: true}, apii: {port: 1}}`
	messages := func(severity string) []string {
		return found(
			severity+
				` conf.f.api.debug: [api] debug is not in schema "app"; the only option of that name is conf.f.default.debug`,
			severity+` conf.f.api.legacy: [api] legacy is deprecated for removal: Nothing reads it.`,
			severity+` conf.f.api.prot: [api] prot is not in schema "app"; did you mean "port"?`,
			severity+` conf.f.apii.port: section [apii] is not in schema "app"; did you mean "api"?`)
	}
	run(t, v1alpha1.FormatOslo, app, []example{
		{
			name:     "unknown and deprecated",
			conf:     doubtful,
			want:     "[api]\ndebug = true\nlegacy = x\nprot = 1\n\n[apii]\nport = 1\n",
			findings: messages("warned"),
		},
		{name: "strict", conf: doubtful, in: Input{Strict: true}, findings: messages("refused")},
		{
			name: "the base never refuses",
			base: "[api]\nport = x\nprot = 1\nname = $x\n  \n  oops\n",
			in:   Input{Strict: true},
			want: "[api]\nport = x\nprot = 1\nname = $x\n  \n  oops\n",
			findings: found(
				`warned base of /etc/f, line 6: is indented`,
				`warned base of /etc/f, line 4: $x names no option`,
				`warned base of /etc/f, line 2: port: "x" is not a whole number`,
				`warned base of /etc/f, line 3: [api] prot is not in schema`,
			),
		},
		{
			name: "case and dashes",
			conf: `{Default: {state-path: /x}, API: {port: 1}}`,
			base: "[Api]\nport=2\n[api]\nport=3\n",
			want: "[Api]\n[api]\nport = 1\n\n[DEFAULT]\nstate_path = /x\n",
		},
		{
			name:     "two spellings",
			conf:     `{default: {debug: true}, DEFAULT: {debug: false}}`,
			findings: found(`refused conf.f.default.debug: disagrees with conf.f.DEFAULT.debug`),
		},
		{
			name:     "an old name beats the new one below it",
			conf:     `default: {api_port: 1}`,
			base:     "[api]\nport = 2\n",
			want:     "[api]\nport = 1\n",
			findings: found(`warned conf.f.default.api_port: [DEFAULT] api_port is a deprecated name; use conf.f.api.port`),
		},
		{
			name: "old names go with the new",
			conf: `api: {alias: [a], port: {unset: true}}`,
			base: "[DEFAULT]\npci_alias = b\napi_port = 1\n",
			want: "[DEFAULT]\n\n[api]\nalias = a\n",
		},
		{name: "a shared old name would add", conf: `api: {alias: [a]}`, base: "[DEFAULT]\nshared = b\n", findings: found(
			`refused conf.f.api.alias: the service would add the values of its old name [DEFAULT] shared`,
			`warned base of /etc/f, line 2: [DEFAULT] shared is a deprecated name`,
		)},
		{
			name: "unsetting a misspelt name",
			conf: `api: {prot: {unset: true}}`,
			base: "[api]\nprot = 1\n",
			in:   Input{Strict: true},
			want: "[api]\n",
		},
		{
			name: "sections",
			conf: `ceph: {size: big}`,
			in:   Input{Sections: map[string]string{"ceph": "backend_defaults", "lvm": "backend_default"}},
			findings: found(
				`refused files.f.sections.lvm: schema "app" has no section "backend_default"; did you mean "backend_defaults"?`,
				`refused conf.f.ceph.size: "big" is not a whole number`,
			),
		},
		{
			name:     "enabled backends",
			conf:     `{Ceph: {size: big}, lvm: {size: big}, default: {enabled_backends: [Ceph]}}`,
			base:     "[DEFAULT]\nenabled_backends = lvm\n",
			findings: found(`refused conf.f.Ceph.size: "big"`, `refused conf.f.lvm.size: "big"`),
		},
		{
			name:     "a backend that an unknown base may name",
			conf:     `lvm: {other: 1}`,
			in:       Input{Strict: true, BaseUnknown: true},
			want:     "[lvm]\nother = 1\n",
			findings: found(`warned conf.f.lvm.other: section [lvm]`),
		},
		{name: "backends that another file enables", base: "[rbd1]\nsize = 1\n", conf: `{rbd1: {sise: 2}, lvm: {size: big}}`,
			findings: found(`refused conf.f.lvm.size: "big" is not a whole number`,
				`warned conf.f.rbd1.sise: [rbd1] sise is not in schema "app"; did you mean "size"?`)},
		{name: "a Secret base's faults name the key", in: Input{BaseSecret: true},
			base: "[api]\nlong_gone = 1\nc2VjcmV0==\n[gone]\na = 1\n", want: "[api]\nlong_gone = 1\nc2VjcmV0==\n[gone]\na = 1\n",
			findings: found(`warned base of /etc/f, line 2: [api] long_gone is not in schema`,
				`warned base of /etc/f, line 3: this key (not shown`, `warned base of /etc/f, line 4: section [gone] is not`)},
		{name: "drop-ins", conf: `api: {port: 1, alias: [a], name: b}`, want: "[api]\nalias = a\nname = b\nport = 1\n",
			in: Input{DropIns: []DropIn{
				{Path: "/etc/f.d/a.conf", Content: []byte("[DEFAULT]\napi_port = 2\n[API]\nalias = b\n"), Secret: true}}},
			findings: found(
				`warned conf.f.api.alias: /etc/f.d/a.conf also sets this, and adds its values`,
				`warned conf.f.api.port: /etc/f.d/a.conf also sets this, and wins`,
			)},
	})
}

func TestWhatTheGeneratorLeavesOut(t *testing.T) {
	strict := Input{Strict: true}
	run(t, v1alpha1.FormatOslo, realSchema(t, "cinder"), []example{
		{
			name: "a backend's own host, and a bracketed list",
			in:   strict,
			conf: `{default: {enabled_backends: [a]}, a: {backend_host: h, powermax_port_groups: [b, c]}}`,
			want: "[DEFAULT]\nenabled_backends = a\n\n[a]\nbackend_host = h\npowermax_port_groups = [b,c]\n",
		},
		{
			name:     "no host for all backends",
			in:       strict,
			conf:     `backend_defaults: {backend_host: h}`,
			findings: found(`refused conf.f.backend_defaults.backend_host`),
		},
		{
			name:     "repeated addresses",
			conf:     `backend_defaults: {excluded_domain_ip: [192.0.2.1, 192.0.2.2]}`,
			want:     "[backend_defaults]\nexcluded_domain_ip = 192.0.2.1\nexcluded_domain_ip = 192.0.2.2\n",
			findings: found(`warned conf.f.backend_defaults.excluded_domain_ip`),
		},
	})
	run(t, v1alpha1.FormatOslo, realSchema(t, "glance"), []example{
		{
			name: "stores",
			in:   strict,
			conf: `{default: {enabled_backends: {a: rbd}}, a: {store_description: b, weight: 1},
				os_glance_tasks_store: {filesystem_store_chunk_size: 1}}`,
			want: "[DEFAULT]\n" +
				"enabled_backends = a:rbd\n\n" +
				"[a]\n" +
				"store_description = b\n" +
				"weight = 1\n\n" +
				"[os_glance_tasks_store]\n" +
				"filesystem_store_chunk_size = 1\n",
		},
	})
	run(t, v1alpha1.FormatOslo, loadSchema("s", []byte(`{"options": {
	 "api": {"opts": [{"dest": "allowed_hosts", "type": "list value"}]},
	 "import_filtering_opts": {"opts": [{"dest": "allowed_hosts", "type": "list value"}]},
	 "domain_config": {"opts": [{"dest": "additional_sensitive_options", "type": "dict value"}]}}}`)), []example{
		{name: "brackets by section", conf: `{api: {allowed_hosts: [a, b]}, import_filtering_opts: {allowed_hosts: [a, b]}}`,
			want: "[api]\nallowed_hosts = a,b\n\n[import_filtering_opts]\nallowed_hosts = [a,b]\n"},
		{
			name: "a dict of lists",
			conf: `domain_config: {additional_sensitive_options: "a:[b,c], d:[]"}`,
			want: "[domain_config]\nadditional_sensitive_options = a:[b,c], d:[]\n",
		},
		{name: "a dict of lists needs its brackets", conf: `domain_config: {additional_sensitive_options: {a: b}}`,
			findings: found(
				`refused conf.f.domain_config.additional_sensitive_options: "a:b" is not a dict of bracketed lists`,
			)},
	})
}
