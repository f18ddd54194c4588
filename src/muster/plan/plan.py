"""A plan is data: for each host and file, what must be there, what changes, and which daemon is told."""

from dataclasses import asdict, dataclass, field

from muster.formats.patch import Hunk
from muster.model.terms import Service
from muster.node.survey import Json

# Fields that the first release lacks. They are left out where they are empty.
_OPTIONAL = ("shared", "makes_directory", "if_missing", "secrets", "is_key", "owner", "group", "old_group", "real_path")


@dataclass(frozen=True)
class FixedFinding:
    """A finding that the plan clears."""

    id: str
    cause: str
    rule: str
    message: str
    fix_class: str


@dataclass(frozen=True)
class NewAccess:
    mode: int
    to_root: bool
    old_mode: int | None
    old_owner: str | None
    owner: str | None = None  # A name, which the node resolves. None leaves the owner, or the group, as it is.
    group: str | None = None  # A new directory's is by default its owner's own.
    old_group: str | None = None
    real_path: str | None = None  # Where the path led when it was read. The node refuses one that leads elsewhere.

    @property
    def new_owner(self) -> str | None:
        return "root" if self.to_root else self.owner

    @property
    def wanted(self) -> tuple[int, str | None, str | None]:
        return self.mode, self.new_owner, self.group


@dataclass
class FileChange:
    path: str
    rules: list[str]
    digest: str | None  # As it was read: keyed if it holds a secret, and None if it was missing.
    new_digest: str | None = None  # As it will be read: without its secrets.
    hunks: list[Hunk] = field(default_factory=list)
    access: NewAccess | None = None
    removes: bool = False
    shared: str | None = None  # The file's name, if hosts share it. Each of them has this change.
    makes_directory: bool = False  # With the owner and mode of `access`.
    if_missing: bool = False  # Of a directory: one that is there is left as it is.
    secrets: dict[str, str] = field(default_factory=dict)  # By each digest in the new lines: its variable.
    is_key: bool = False  # Its one new line is a digest, and that secret is all of the file.

    def does_the_same_as(self, other: "FileChange") -> bool:
        return self._effect == other._effect

    @property
    def _effect(self) -> tuple[object, ...]:
        return self.hunks, self.removes, self.makes_directory, self.access and self.access.wanted

    def as_json(self) -> Json:
        return asdict(
            self, dict_factory=lambda pairs: {key: each for key, each in pairs if each or key not in _OPTIONAL}
        )

    @property
    def creates(self) -> bool:
        return self.digest is None and bool(self.hunks)


@dataclass
class HostPlan:
    host: str
    findings: list[FixedFinding] = field(default_factory=list)
    files: list[FileChange] = field(default_factory=list)
    services: list[Service] = field(default_factory=list)
    effects: list[str] = field(default_factory=list)
    afterwards: list[str] = field(default_factory=list)
    fingerprints: dict[str, list[str]] = field(default_factory=dict)  # Of its findings, by cause, for the history.

    @property
    def shared_names(self) -> frozenset[str]:
        return frozenset(change.shared for change in self.files if change.shared)


@dataclass
class Plan:
    hosts: dict[str, HostPlan] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)  # By host: why repairs that were asked for are left out.
    outside: set[str] = field(default_factory=set)  # Hosts outside the run that read a shared file which changes.
    may_write: dict[str, set[str]] = field(default_factory=dict)  # The hosts that can write each shared file.
