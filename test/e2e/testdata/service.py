"""An oslo.service program that logs at two levels, and says what its policy allows."""

import sys

from oslo_config import cfg
from oslo_log import log
from oslo_policy import policy
from oslo_service import service

log.register_options(cfg.CONF)
cfg.CONF(sys.argv[1:])
log.setup(cfg.CONF, "service")
enforcer = policy.Enforcer(cfg.CONF, policy_file="/etc/service/policy.yaml")


def tick():
    log.getLogger("service").debug("details")
    log.getLogger("service").info("may read: %s", enforcer.enforce("read", {}, {"roles": ["reader"]}))


class Service(service.Service):
    def start(self):
        self.tg.add_timer_args(0.5, tick)


service.launch(cfg.CONF, Service(), restart_method="mutate").wait()
