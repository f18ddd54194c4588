"""Which PBS a host has, and how that product's MOM reads its config. Nodes and the controller both ask here."""

from typing import Callable, Mapping, NamedTuple, Optional

from ..settings import Table
from ..shell_variables import ShellVariables
from ..versions import Version
from . import mom_config, settings
from .openpbs_mom import OPENPBS_MOM

PBS_CONF = "/etc/pbs.conf"


class Product(NamedTuple):
    name: str  # Its key among a host's `versions`.
    mom_settings: Table
    line_limit: Callable[[Optional[Version]], Optional[int]]  # From the release, the bytes read of a line. None: all.


TORQUE = Product("torque", settings.TORQUE_MOM, mom_config.line_limit)
OPENPBS = Product("openpbs", OPENPBS_MOM, lambda release: None)


def identify(pbs_conf: ShellVariables, versions: Mapping[str, str], declared_version: Optional[str]) -> Product:
    """A TORQUE version, found or declared, outranks a pbs.conf, which an earlier OpenPBS may have left."""
    if declared_version or versions.get(TORQUE.name):
        return TORQUE
    # TORQUE's own start scripts had a pbs.conf too, with names in lower case.
    if OPENPBS.name in versions or pbs_conf.value("PBS_EXEC") or pbs_conf.value("PBS_SERVER"):
        return OPENPBS
    return TORQUE
