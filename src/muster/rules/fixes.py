"""A repair, as data. A rule says what should change, and a role's templates write the text."""

import dataclasses
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from muster.model.reference import Right
from muster.model.terms import Place, Service


class FixClass(StrEnum):
    SAFE = "safe"
    REVIEW = "review"
    MANUAL = "manual"


@dataclass(frozen=True)
class Text:
    """Lines to be rendered by one of the role's templates."""

    template: str
    values: dict[str, Any] = field(default_factory=dict)


def text(template: str, **values: Any) -> Text:
    return Text(template, values)


@dataclass(frozen=True)
class Edit:
    action: Literal["replace", "insert", "append", "create"]
    path: str
    line: int | None
    texts: tuple[Text, ...]
    drop_cr: bool = False  # New lines end as the file's do, unless that is the fault.


def replace(place: Place, *texts: Text, drop_cr: bool = False) -> Edit:
    return Edit("replace", place.path or "", place.line, texts, drop_cr)


def insert_before(place: Place, *texts: Text) -> Edit:
    return Edit("insert", place.path or "", place.line, texts)


def append(path: str, *texts: Text) -> Edit:
    return Edit("append", path, None, texts)


def create(path: str, *texts: Text) -> Edit:
    """Write the whole file, in the place of any that was read there."""
    return Edit("create", path, None, texts)


def disabled(line: str) -> Text:
    """A line, commented out. It is never deleted, so that the administrator can see what it said."""
    return text("disabled", line=line)


@dataclass(frozen=True)
class Access:
    """A new mode: for a file that is there, or for one that the same fix creates."""

    path: str
    mode: int
    give_to_root: bool = False
    owner: str | None = None  # An account of the host's. None leaves the owner, or the group, as it is.
    group: str | None = None


@dataclass(frozen=True)
class NewDirectory:
    """Make a directory in one that is there, or that the same fix makes first."""

    path: str
    mode: int
    owner: str = "root"
    group: str | None = None  # None: the owner's own.
    if_missing: bool = False  # It was not looked at. One that is there is left as it is, and parents are made too.


@dataclass(frozen=True)
class Removal:
    """Move a file into the run's backup, where no daemon looks."""

    path: str


@dataclass(frozen=True)
class Secret:
    """Deliver a variable's secret: as a key file's content, or where the same fix's edits have its digest."""

    path: str
    variable: str
    digest: str
    is_key: bool = False


Change = Edit | Access | NewDirectory | Removal | Secret


@dataclass(frozen=True)
class Fix:
    """What to do on the host of its finding."""

    kind: FixClass
    summary: str
    role: str = ""
    changes: tuple[Change, ...] = ()
    services: tuple[Service, ...] = ()
    afterwards: str = ""  # What is left for the administrator to do.
    effect: str = ""  # What a reviewer must know and the diff doesn't show, such as who gains access.
    needs_id: bool = False  # Approving its rule, or all, is not enough.
    needs_restart: bool = False  # It restarts a running daemon, or takes effect only once someone has.
    right: Right | None = None  # Whose value it writes, where hosts were compared.
    id_kind: FixClass | None = None  # The class that its finding's id is made from, where that is not `kind`.
    # For a fault of a few hosts in a file that all must have alike: each copy's line, and its repair. These are made
    # in place of `changes`. Findings share the function, and only a plan calls it.
    in_copies: Callable[[], Iterable[tuple[Place, "Fix"]]] | None = field(default=None, compare=False)


def manual(summary: str) -> Fix:
    return Fix(FixClass.MANUAL, summary)


def held(fix: Fix) -> Fix:
    """The repair, for review if it was safe. Its finding keeps its id, which users may have on record."""
    return _reclassified(fix, FixClass.REVIEW) if fix.kind is FixClass.SAFE else fix


def once_manual(fix: Fix) -> Fix:
    """A repair for a finding that a release had none for. The finding keeps its id."""
    return dataclasses.replace(fix, id_kind=FixClass.MANUAL)


def cleared_by_golden_host(fix: Fix) -> Fix:
    """The repair, as safe if it was for review. Its finding keeps its id."""
    return _reclassified(fix, FixClass.SAFE) if fix.kind is FixClass.REVIEW else fix


def with_right(fix: Fix, right: Right) -> Fix:
    return dataclasses.replace(fix, right=right)


def _reclassified(fix: Fix, kind: FixClass) -> Fix:
    return dataclasses.replace(fix, kind=kind, id_kind=fix.id_kind or fix.kind)
