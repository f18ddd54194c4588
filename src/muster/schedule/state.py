"""What a schedule has told, and has yet to tell. docs/formats.md describes the file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from muster.failure import MusterError
from muster.node.files import replace
from muster.node.shapes import NOTHING, NUMBER, fits
from muster.node.survey import Json

FORMAT, VERSION = "muster-schedule-state", 1
_KNOWN = dict.fromkeys(("rule", "severity", "message", "fix_class"), str)
_SHAPE = {
    "last_good_run": (NUMBER, NOTHING),
    "findings": {str: {**_KNOWN, "hosts": [str], "witnesses": [str], "doubts": [str]}},
    "troubles": {str: [str]},
    "outbox": [{"notice": dict, "channels": [str]}],
}


class DamagedState(MusterError):
    pass


@dataclass(frozen=True)
class Known:
    """An error or a warning that has been told, and has not cleared."""

    rule: str
    severity: str
    message: str
    fix_class: str
    hosts: list[str]
    witnesses: list[str]  # The other hosts that its evidence is on.
    doubts: list[str]  # What was unknown on all of these, when it was last seen.


@dataclass
class Pending:
    notice: Json
    channels: list[str]  # Those that have not taken it yet.


@dataclass
class State:
    last_good_run: float | None = None
    findings: dict[str, Known] = field(default_factory=dict)  # By id.
    troubles: dict[str, list[str]] = field(default_factory=dict)  # By stage.
    outbox: list[Pending] = field(default_factory=list)


def load(path: Path) -> State:
    try:
        document = json.loads(path.read_bytes())
        if document["format"] == FORMAT and (found := document["version"]) != VERSION:
            raise MusterError(f"{path} is version {found} state, and this Muster reads version {VERSION}: upgrade it")
        if not fits(document, _SHAPE):
            raise ValueError
        findings = {id: Known(**each) for id, each in document["findings"].items()}
        outbox = [Pending(**each) for each in document["outbox"]]
        return State(document["last_good_run"], findings, document["troubles"], outbox)
    except FileNotFoundError:
        return State()
    except (ValueError, LookupError, TypeError):
        raise DamagedState(f"{path} was damaged, so every finding is told afresh") from None


def save(state: State, path: Path) -> None:
    document = {"format": FORMAT, "version": VERSION, **asdict(state)}
    replace(str(path), json.dumps(document, indent=1).encode() + b"\n", 0o600)
