"""Defines f, which loads one service's files with oslo.config."""

import base64
import json
import logging
import tempfile

from oslo_config import cfg, types

logging.disable(logging.CRITICAL)

# What the services declare and the generator's output leaves out.
REPEATED = {"reserved_huge_pages", "replication_device", "u4p_failover_target", "netapp_replication_aggregate_map", "excluded_domain_ip"}
BRACKETED = {"enabled_import_methods", "image_import_plugins", "powermax_port_groups", "powermax_array_tag_list"}
DICTS_OF_LISTS = {"additional_whitelisted_options", "additional_sensitive_options"}


def option(spec):
    name, label = spec["dest"], spec["type"]
    choices = [choice[0] for choice in spec.get("choices", [])] or None
    bounds = {"min": spec.get("min"), "max": spec.get("max")}
    kind = {
        "boolean value": types.Boolean,
        "integer value": lambda: types.Integer(choices=choices, **bounds),
        "floating point value": lambda: types.Float(**bounds),
        "port value": lambda: types.Port(**bounds),
        "list value": lambda: types.List(bounds=name in BRACKETED),
        "dict value": lambda: types.Dict(types.List(bounds=True) if name in DICTS_OF_LISTS else None),
        "uri value": types.URI,
        "IP address value": types.IPAddress,
        "hostname value": types.Hostname,
        "host address value": types.HostAddress,
        "host domain value": types.HostDomain,
    }.get(label, lambda: types.String(choices=choices))()
    old = [cfg.DeprecatedOpt(o["name"], o["group"]) for o in spec.get("deprecated_opts", [])]
    if label == "multi valued" or name in REPEATED:
        return cfg.MultiOpt(name, kind, deprecated_opts=old)
    # Other options refer to text defaults. The rest do not always match their own type.
    default = spec.get("default") if label == "string value" and not choices else None
    return cfg.Opt(name, kind, default=default, deprecated_opts=old)


def f(service):
    conf, registered = cfg.ConfigOpts(), {}
    for section, group in service.get("generator", {}).get("options", {}).items():
        for spec in group["opts"]:
            key = (section, spec["dest"])
            if key not in registered and key not in (("DEFAULT", "config_file"), ("DEFAULT", "config_dir"), ("DEFAULT", "config_source")):
                registered[key] = option(spec)
                conf.register_opt(registered[key], None if section == "DEFAULT" else section)

    result = {"lines": {}, "values": {}, "errors": {}}
    with tempfile.TemporaryDirectory() as directory:
        args = []
        for i, content in enumerate(service["files"]):
            args += ["--config-file", "%s/%d.conf" % (directory, i)]
            with open(args[-1], "wb") as file:
                file.write(base64.b64decode(content))
        try:
            conf(args, default_config_files=[], default_config_dirs=[], use_env=False)
        except Exception as error:
            return {"error": ascii(error)}

    for sections in reversed(conf._namespace._normalized):
        for section, options in sections.items():
            for name, values in options.items():
                result["lines"].setdefault(section + "." + name, []).extend(values)
    for (section, name), opt in registered.items():
        key = section + "." + name
        if not any(k in result["lines"] for k in [key] + ["%s.%s" % (cfg._normalize_group_name(o.group or section), o.name) for o in opt.deprecated_opts]):
            continue
        try:
            value = (conf if section == "DEFAULT" else conf[section])[name]
            json.dumps(value, allow_nan=False)
            result["values"][key] = value
        except Exception as error:
            result["errors"][key] = ascii(error)[:200]
    return result
