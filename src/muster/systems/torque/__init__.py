"""TORQUE, and what every PBS shares with it. Another PBS subclasses the names that are exported here."""

from muster.systems.torque.comparison import compare_installs
from muster.systems.torque.model.claims import if_there
from muster.systems.torque.model.install import Install, Named
from muster.systems.torque.model.mom import Mom
from muster.systems.torque.model.pbs import MOM, SERVER, Pbs
from muster.systems.torque.model.server import Server
from muster.systems.torque.model.trust import Trust
from muster.systems.torque.rules.mom_edits import disable, mom_fix, rewrite, topic

__all__ = [
    "MOM",
    "SERVER",
    "Install",
    "Mom",
    "Named",
    "Pbs",
    "Server",
    "Trust",
    "compare_installs",
    "disable",
    "if_there",
    "mom_fix",
    "rewrite",
    "topic",
]
