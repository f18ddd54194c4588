"""What the HTCondor probe records about a host, beside its files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from muster.formats.versions import Version, parse_version
from muster.model.facts import FactGroup


@dataclass(frozen=True)
class HTCondorFacts(FactGroup):
    section = "htcondor"

    root: str = ""  # The first configuration file, as HTCondor spells it.
    version: str | None = None  # As the host or its inventory states it.
    is_windows: bool = False
    detected: Mapping[str, str] = field(default_factory=dict)  # Macros that describe the machine, such as ARCH.
    places: Mapping[str, str] = field(default_factory=dict)  # From a configuration path as written to its real place.
    keys: Mapping[str, str] = field(default_factory=dict)  # The same, for key files and their directories.
    tokens: Mapping[str, Sequence[Sequence[Any]]] | None = None  # By file, the fields of each Token. None: not read.
    has_own_account: bool = False  # The environment, or whoever starts the master, decides whom the daemons run as.
    suspect_libraries: Mapping[str, Sequence[str]] = field(default_factory=dict)  # As `Linker.suspects`.
    has_usual_drop_ins: bool = False  # /etc/condor/config.d has files, whether or not HTCondor reads them.

    @property
    def release(self) -> Version | None:
        return parse_version(str(self.version))  # YAML reads an unquoted 24.0 as a number.
