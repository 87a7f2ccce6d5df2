package format

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var iniKey = regexp.MustCompile(`^[^=:#;\[][^=:]*$`)

const iniKeyRule = "a name holds no = or :, and does not start with [, #, ; or white space"

// Oslo is read by oslo.config.
var Oslo = &Dialect{
	Indented: true,

	comments:    "#;",
	space:       IsSpace,
	loneCR:      true,
	flushLeft:   true,
	needsUTF8:   true,
	header:      wholeLineHeader,
	assignment:  osloAssignment,
	foldSection: foldOsloSection,
	references:  always(Dollars),
	key:         iniKey,
	keyRule:     iniKeyRule,
	separator:   " = ",
	encode:      encodeOslo,
}

// INI is read by Python's configparser without interpolation, and by readers that Inlay does not know.
// For their sake it allows bare and repeated keys, and takes some comments for directives.
var INI = &Dialect{
	Sections: SectionsOptional,
	Repeats:  RepeatsUnreliable,
	Indented: true,

	comments:   "#;",
	space:      IsSpace,
	loneCR:     true,
	needsUTF8:  true,
	directive:  regexp.MustCompile(`^[!.@%]include`),
	header:     headerToLastBracket,
	assignment: looseAssignment,
	foldKey:    strings.ToLower,
	key:        iniKey,
	keyRule:    iniKeyRule,
	separator:  " = ",
	encode:     encodeConfigparser,
}

// Paste is read by PasteDeploy.
var Paste = &Dialect{
	Repeats:  RepeatsFatal,
	Indented: true,

	comments:   "#;",
	space:      IsSpace,
	loneCR:     true,
	needsUTF8:  true,
	header:     headerToLastBracket,
	assignment: configparserAssignment,
	references: percentsOutsideFormatters,
	key:        iniKey,
	keyRule:    iniKeyRule,
	separator:  " = ",
	encode:     encodePaste,
}

// Logging is read by Python's logging.config.
var Logging = &Dialect{
	Repeats:  RepeatsFatal,
	Indented: true,

	comments:   "#;",
	space:      IsSpace,
	loneCR:     true,
	needsUTF8:  true,
	header:     headerToLastBracket,
	assignment: configparserAssignment,
	foldKey:    strings.ToLower,
	references: percentsOutsideFormatters,
	key:        iniKey,
	keyRule:    iniKeyRule,
	separator:  " = ",
	encode:     encodeConfigparser,
}

// MySQL is read by MySQL and MariaDB.
var MySQL = &Dialect{
	Ordered: true,
	Repeating: regexp.MustCompile(
		`^((\w+\.)?replicate_\w+_(db|table)|binlog_(do|ignore)_db|ignore_db_dirs?|` +
			`plugin_load_add|performance_schema_instrument)$`),

	comments:    "#;",
	space:       isASCIISpace,
	directive:   regexp.MustCompile(`^!`),
	header:      headerToFirstBracket,
	assignment:  mysqlAssignment,
	foldSection: strings.ToLower,
	foldKey:     foldMySQLKey,
	key:         regexp.MustCompile(`^[\w.-]+$`),
	keyRule:     "a name holds only letters, digits, dots, - and _",
	separator:   " = ",
	encode:      encodeMySQL,
}

// UWSGI is read by uWSGI.
var UWSGI = &Dialect{
	Ordered:   true,
	Repeating: regexp.MustCompile(``),

	comments:   "#;",
	space:      isBlank,
	directive:  uwsgiLogic,
	header:     wholeLineHeader,
	assignment: uwsgiAssignment,
	references: always(uwsgiVariables),
	key:        regexp.MustCompile(`^[^=%#;\[][^=%]*$`),
	keyRule:    "a name holds no = or %, and does not start with [, # or ;",
	separator:  " = ",
	encode:     encodeUWSGI,
}

// Grafana is read by go-ini, as Grafana uses it.
var Grafana = &Dialect{
	Sections: SectionsOptional,

	comments:    "#;",
	space:       unicode.IsSpace,
	header:      headerToLastBracket,
	assignment:  grafanaAssignment,
	foldSection: foldGrafanaSection,
	references:  always(grafanaVariables),
	key:         regexp.MustCompile("^[^=:#;\\[\"`][^=:]*$"),
	keyRule:     "a name holds no = or :, and does not start with [, #, ; or a quote",
	separator:   " = ",
	encode:      encodeGrafana,
}

// Properties is read by java.util.Properties.
var Properties = &Dialect{
	Sections:   SectionsNone,
	DottedKeys: true,

	comments:   "#!",
	space:      isJavaSpace,
	loneCR:     true,
	assignment: propertiesAssignment,
	key:        regexp.MustCompile(`.`),
	keyRule:    "a name does not start or end with white space",
	escapeKey:  escapePropertiesKey,
	separator:  "=",
	encode:     encodeProperties,
}

// PostgreSQL is postgresql.conf.
var PostgreSQL = &Dialect{
	Sections:   SectionsNone,
	DottedKeys: true,

	comments:   "#",
	space:      isBlank,
	directive:  regexp.MustCompile(`(?i)^include(_dir|_if_exists)?[\s=']`),
	assignment: postgresAssignment,
	foldKey:    strings.ToLower,
	key:        regexp.MustCompile(`^` + postgresName + `$`),
	keyRule:    "a name holds only letters, digits, _ and at most one dot",
	separator:  " = ",
	encode:     encodePostgres,
}

// Redis is redis.conf and sentinel.conf, also Valkey's.
var Redis = &Dialect{
	Sections:    SectionsNone,
	NativeLists: true,
	Repeating:   regexp.MustCompile(`^(save|rename-command|user|loadmodule|client-output-buffer-limit|sentinel)$`),

	comments:   "#",
	space:      isBlank,
	directive:  regexp.MustCompile(`(?i)^include\s`),
	assignment: redisAssignment,
	foldKey:    strings.ToLower,
	key:        regexp.MustCompile(`^[\w.-]+$`),
	keyRule:    "a name holds only letters, digits, dots, - and _",
	separator:  " ",
	encode:     encodeRedis,
	decode:     decodeRedis,
}

// RabbitMQ is rabbitmq.conf, which cuttlefish reads.
var RabbitMQ = &Dialect{
	Sections:    SectionsNone,
	DottedKeys:  true,
	NativeLists: true,

	comments:   "#",
	space:      isBlank,
	needsUTF8:  true,
	directive:  regexp.MustCompile(`^include\s+[^\s=]`),
	assignment: rabbitAssignment,
	references: always(rabbitVariables),
	key:        regexp.MustCompile(`^` + rabbitName + `$`),
	keyRule:    "a name is words of letters, digits, - and _, joined by dots",
	separator:  " = ",
	encode:     encodeRabbit,
}

// Libvirt is libvirtd.conf, qemu.conf and their like. Of a repeated key, libvirt takes the first.
var Libvirt = &Dialect{
	Sections:    SectionsNone,
	Repeats:     RepeatsUnreliable,
	NativeLists: true,

	comments:   "#",
	space:      isBlank,
	loneCR:     true,
	assignment: libvirtAssignment,
	key:        regexp.MustCompile(`^` + libvirtName + `$`),
	keyRule:    "a name starts with a letter, and holds only letters, digits and _",
	separator:  " = ",
	encode:     encodeLibvirt,
	decode:     decodeLibvirt,
}

func always(references *References) func(Key) *References {
	return func(Key) *References { return references }
}

// percentsOutsideFormatters leaves out the keys that logging reads raw. A paste file may hold them too.
func percentsOutsideFormatters(id Key) *References {
	raw := slices.Contains([]string{"format", "datefmt", "style", "defaults"}, id.Name)
	if raw && strings.HasPrefix(id.Section, "formatter_") {
		return nil
	}
	return Percents
}
