# Prints the tenants that Zuul has stored in ZooKeeper as a tenant file, or nothing if it has stored none yet.
import configparser
import json
import os
import signal
import sys

from zuul.zk import ZooKeeperClient
from zuul.zk.config_cache import SystemConfigCache

# Zuul's client tries to connect for ever, and would outlive the exec.
signal.alarm(60)

# As in Zuul, zuul.conf may refer to ZUUL_ variables.
config = configparser.ConfigParser({key: value for key, value in os.environ.items() if key.startswith("ZUUL_")})
config.read([os.path.expanduser("~/zuul.conf"), "/etc/zuul/zuul.conf"])

client = ZooKeeperClient.fromConfig(config)
client.connect()
try:
    cache = SystemConfigCache(client, lambda: None)
    if cache.is_valid:
        stored, _ = cache.get()
        items = [{"tenant": tenant} for tenant in stored.tenants.values()]
        sys.stdout.buffer.write(json.dumps(items, ensure_ascii=False).encode())
finally:
    client.disconnect()
