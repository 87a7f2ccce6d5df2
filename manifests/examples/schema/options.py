"""A few options in the manner of nova's, so that the examples have a schema that is small enough to read."""

from oslo_config import cfg


def list_opts():
    return [
        (None, [
            cfg.BoolOpt("debug", default=False, mutable=True, help="Log at the DEBUG level."),
            cfg.StrOpt("state_path", default="/var/lib/nova", help="Directory that holds the service's state."),
            cfg.StrOpt("instances_path", default="$state_path/instances", help="Directory that holds the disks of servers."),
            cfg.IntOpt("osapi_compute_workers", min=1, help="Number of API processes. The default is one for each CPU."),
            cfg.PortOpt("osapi_compute_listen_port", default=8774, help="Port that the API listens on."),
            cfg.ListOpt("enabled_apis", default=["osapi_compute", "metadata"], help="APIs to serve."),
            cfg.HostAddressOpt("my_ip", help="Address by which other hosts reach this one."),
        ]),
        (cfg.OptGroup("api_database", help="The database that the API servers share."), [
            cfg.StrOpt("connection", secret=True, help="SQLAlchemy URL of the database."),
            cfg.IntOpt("max_retries", default=10, deprecated_name="db_max_retries",
                       help="Attempts to connect at start-up. -1 means no limit."),
        ]),
        (cfg.OptGroup("libvirt", help="The hypervisor."), [
            cfg.StrOpt("virt_type", default="kvm", help="How guests are run.", choices=[
                ("kvm", "with hardware virtualization"),
                ("qemu", "by emulation, as inside another virtual machine"),
            ]),
        ]),
        (cfg.OptGroup("pci", help="Devices that are passed through to guests."), [
            cfg.MultiStrOpt("alias", default=[], help="Name by which a flavor asks for a device, as JSON. May be repeated."),
        ]),
    ]
