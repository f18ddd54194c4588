"""What the probe records about a host that has a PBS."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from muster.model.facts import FactGroup


class Daemon(TypedDict, total=False):
    started: float
    hostname: str | None  # Given with -H.
    # The rest are pbs_mom's alone.
    alias: str | None  # Given with -A.
    reloaded: float | None
    has_own_config: bool  # Started with -c.
    is_replaced: bool  # Its program was upgraded after it started.


@dataclass(frozen=True)
class PbsFacts(FactGroup):
    section = "torque"  # Whichever the product.

    home: str
    config_path: str
    mom_home: str | None = None  # Only for OpenPBS.
    other_homes: Sequence[str] = ()
    daemons: Mapping[str, Daemon] = field(default_factory=dict)  # Those that run, by name.
    foreseen_nodes: Sequence[str] = ()  # Those that a plan, which is being rehearsed, creates with qmgr.
    runs_scheduler: bool | None = None  # pbs_sched. Asked only of a live server.


@dataclass(frozen=True)
class QmgrFacts(FactGroup):
    qmgr: str | None = None  # The output of `qmgr -c "print server"`.
