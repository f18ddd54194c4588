"""Test one claim about a path against what the host has there."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from muster.formats import mounts
from muster.formats.path_status import ABSENT, DIRECTORY, FILE, IS_LINK, UNKNOWN, UNSHOWN, Status
from muster.formats.uses import Guard, IfAbsent, Node, PathUse
from muster.model import identities
from muster.model.claims import Claim
from muster.model.host import Host
from muster.model.identities import GROUP
from muster.model.permissions import BITS, READ, SEARCH, WRITE, is_owner, may, status_of
from muster.model.terms import Answer
from muster.model.unit_claims import NOTHING_PREPARED, Prepared
from muster.node.survey import with_parents

_STICKY = 0o1000
_OPPOSITE = {Answer.YES: Answer.NO, Answer.NO: Answer.YES, Answer.UNKNOWN: Answer.UNKNOWN}


class Trouble(Enum):
    MISSING = auto()
    RELATIVE = auto()
    WRONG_KIND = auto()
    CANNOT_CREATE = auto()
    BLOCKED = auto()  # A directory on the way can't be searched.
    DENIED = auto()
    BAD_INTERPRETER = auto()
    WRONG_OWNER = auto()
    TOO_OPEN = auto()
    TOO_CLOSED = auto()
    IS_LINK = auto()


@dataclass(frozen=True)
class PathFault:
    claim: Claim[PathUse]
    trouble: Trouble
    culprit: str  # The claimed path, or the directory above it that is at fault.
    status: Status
    guard: Guard | None = None
    bits: int = 0  # Of the mode: those that a guard forbids or misses.


@dataclass
class Tested:
    """What became of some claims."""

    faults: list[PathFault] = field(default_factory=list)
    is_presence_known: bool = True
    are_modes_known: bool = True
    errors: list[str] = field(default_factory=list)  # Where a live node could not tell.
    in_use: list[tuple[Claim[PathUse], str]] = field(default_factory=list)  # Each claim not refuted, and its real path.

    def copy(self) -> "Tested":
        return replace(self, faults=[*self.faults], errors=[*self.errors], in_use=[*self.in_use])


def try_claim(host: Host, claim: Claim[PathUse], tested: Tested, prepared: Prepared = NOTHING_PREPARED) -> None:
    if claim.use.must_be_absolute and not claim.named[0].startswith("/"):
        tested.faults.append(PathFault(claim, Trouble.RELATIVE, claim.named[0], Status(UNSHOWN)))
        return
    _Test(host, claim, tested, prepared).run()


def parents_of(path: str) -> list[str]:
    return ["/", *with_parents(path)[:-1]] if path != "/" else []


class _Test:
    def __init__(self, host: Host, claim: Claim[PathUse], tested: Tested, prepared: Prepared) -> None:
        self.host, self.claim, self.use, self.tested = host, claim, claim.use, tested
        self.prepared = prepared
        self.path = mounts.normal(claim.named[0])
        self.status = self._status(self.path)
        self.real = self.status.leads_to or self.path

    def run(self) -> None:
        if self.status.kind == UNKNOWN:
            self.tested.errors.append(f"{self.claim.shown or self.path} was not checked: {self.status.error}")
        if self.status.kind == ABSENT and self.use.if_absent is IfAbsent.GOES_ON:
            return
        faults = [*self._above(), *self._at_path()]
        if self.use.is_found_by_glob and faults and faults[0].trouble is Trouble.BLOCKED:
            faults = [self._as_warning(faults[0])]
        self.tested.faults += faults
        if not any(each.trouble in (Trouble.MISSING, Trouble.WRONG_KIND) for each in faults):
            self.tested.in_use.append((self.claim, self.real))

    def _status(self, path: str) -> Status:
        found = status_of(self.host, path)
        return self.prepared.status(found.leads_to or path, found)

    def _fault(self, trouble: Trouble, culprit: str, guard: Guard | None = None, bits: int = 0) -> PathFault:
        return PathFault(self.claim, trouble, culprit, self._status(culprit), guard, bits)

    def _as_warning(self, fault: PathFault) -> PathFault:
        return replace(fault, claim=replace(self.claim, use=self.use._replace(is_fatal=False)))

    def _is_refused(self, status: Status, user: str, bits: int) -> bool:
        answer = may(self.host, status, user, bits, self.use.lacks_capabilities)
        self.tested.are_modes_known &= answer is not Answer.UNKNOWN
        return answer is Answer.NO

    def _above(self) -> Iterator[PathFault]:
        if not self.status.is_there and self.status.kind != ABSENT and self.use.if_absent is IfAbsent.GOES_ON:
            return
        for parent in dict.fromkeys((*parents_of(self.path), *parents_of(self.real))):
            status = self._status(parent)
            if status.kind == DIRECTORY and self._is_refused(status, self.use.user, SEARCH):
                yield self._fault(Trouble.BLOCKED, status.leads_to or parent)
                break
        if self.use.parents_guard:
            for parent in parents_of(self.real):
                yield from self._guarded(parent, self.use.parents_guard)

    def _at_path(self) -> Iterator[PathFault]:
        status, use = self.status, self.use
        if status.kind == ABSENT:
            yield from self._absent()
            return
        if not status.is_there:
            self.tested.is_presence_known = self.tested.are_modes_known = False
            return
        is_wanted = {
            Node.FILE: status.kind != DIRECTORY,
            Node.DIRECTORY: status.kind == DIRECTORY,
            Node.PROGRAM: status.kind == FILE,
            Node.ANYTHING: True,
        }
        if not is_wanted[use.node]:
            yield self._fault(Trouble.WRONG_KIND, self.path)
            return
        refusals = list(self._guarded(self.path, use.guard)) if use.guard else []
        yield from refusals
        is_explained = any(each.trouble in (Trouble.WRONG_OWNER, Trouble.TOO_CLOSED) for each in refusals)
        if not is_explained and self._is_refused(status, use.user, self._bits()):
            denied = self._fault(Trouble.DENIED, self.path, bits=self._bits())
            goes_on = use.goes_on_with is not None and all(self._status(each).is_there for each in use.goes_on_with)
            yield self._as_warning(denied) if goes_on else denied
        if use.node is Node.PROGRAM and self._lacks_interpreter():
            yield self._fault(Trouble.BAD_INTERPRETER, self.path)

    def _bits(self) -> int:
        bits = sum(BITS[letter] for letter in self.use.access)
        if self.use.node is Node.PROGRAM:
            return SEARCH | (READ if self.path in self.host.facts.interpreters else 0)
        return bits | SEARCH if self.status.kind == DIRECTORY else bits

    def _lacks_interpreter(self) -> bool:
        interpreter = self.host.facts.interpreters.get(self.path)
        if not interpreter:
            return interpreter == "" and self.use.is_run_without_shell
        return interpreter.endswith("\r") or self._status(mounts.normal(interpreter)).kind == ABSENT

    def _absent(self) -> Iterator[PathFault]:
        chain = [*parents_of(self.real), self.real]
        first = next((each for each in chain if self._status(each).kind != DIRECTORY), self.real)
        makes = self.use.if_absent is IfAbsent.MAKES_PARENTS or (
            self.use.if_absent is IfAbsent.MAKES_IT and first == self.real
        )
        is_dangling_directory = IS_LINK in self.status.marks and self.use.node is Node.DIRECTORY
        if self._status(first).is_there:
            yield self._fault(Trouble.WRONG_KIND, first)
        elif not makes or is_dangling_directory:
            yield self._fault(Trouble.MISSING, first)
        else:
            parent, maker = posixpath.dirname(first), self.use.made_by or self.use.user
            if self._is_refused(self._status(parent), maker, WRITE | SEARCH):
                yield self._fault(Trouble.CANNOT_CREATE, parent)

    def _guarded(self, path: str, guard: Guard) -> Iterator[PathFault]:
        status = self._status(path)
        if not status.is_there:
            return
        if guard.forbids_link and IS_LINK in status.marks:
            yield self._fault(Trouble.IS_LINK, path, guard)
        owns = {is_owner(self.host, status, owner) for owner in guard.owners}
        if guard.trusted_uid_up_to >= 0 and status.owner:
            owns = {_OPPOSITE[self.host.uid_is_above(status.owner, guard.trusted_uid_up_to)]}
        if guard.any_owner_with and (status.mode is None or not guard.any_owner_with & ~status.mode):
            owns = set()
        if owns == {Answer.NO}:
            yield self._fault(Trouble.WRONG_OWNER, path, guard)
        if status.mode is None or (Answer.UNKNOWN in owns and Answer.YES not in owns):
            self.tested.are_modes_known = False
        if status.mode is None:
            return
        if excess := status.mode & self._forbidden(status, guard):
            yield self._fault(Trouble.TOO_OPEN, path, guard, excess)
        elif lack := guard.required & ~status.mode:
            yield self._fault(Trouble.TOO_CLOSED, path, guard, lack)

    def _forbidden(self, status: Status, guard: Guard) -> int:
        if guard.spares_sticky and status.kind == DIRECTORY and (status.mode or 0) & _STICKY:
            return guard.forbidden & ~0o022
        if guard.trusted_group:
            gids = [identities.number_of(self.host, GROUP, each or "") for each in (status.group, guard.trusted_group)]
            if None in gids or gids[0] == gids[1]:
                return guard.forbidden & ~0o020
        if guard.trusted_gid_up_to >= 0:
            gid = identities.number_of(self.host, GROUP, status.group) if status.group else None
            if gid is None or gid <= guard.trusted_gid_up_to:
                return guard.forbidden & ~0o020
        return guard.forbidden
