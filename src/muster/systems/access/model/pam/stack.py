"""A service's stack of one type, with its includes in place, and how Linux-PAM walks through the stack."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from muster.formats import lines, pam
from muster.model.host import Host
from muster.model.terms import Answer
from muster.systems.access.model.sssd.config import Cause
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, Condition

DEEPEST, MOST_LINES = 15, 500  # The first is Linux-PAM's own.

_KEYWORDS = {
    "required": "success=ok new_authtok_reqd=ok ignore=ignore default=bad",
    "requisite": "success=ok new_authtok_reqd=ok ignore=ignore default=die",
    "sufficient": "success=done new_authtok_reqd=done default=ignore",
    "optional": "success=ok new_authtok_reqd=ok default=ignore",
}
_CODES = """success open_err symbol_err service_err system_err buf_err perm_denied auth_err cred_insufficient
    authinfo_unavail user_unknown maxtries new_authtok_reqd acct_expired session_err cred_unavail cred_expired cred_err
    no_module_data conv_err authtok_err authtok_recover_err authtok_lock_busy authtok_disable_aging try_again ignore
    abort authtok_expired module_unknown bad_item conv_again incomplete default"""
_PAIR = re.compile(rf"\s*({'|'.join(_CODES.split())})\s*=\s*(ignore|ok|done|bad|die|reset|0*[1-9][0-9]{{0,5}})")


class Outcome(NamedTuple):
    """A module gives the first of its outcomes whose condition holds."""

    when: Condition
    code: str
    causes: tuple[Cause, ...] = ()


@dataclass(frozen=True, eq=False)
class Step:
    trail: tuple[tuple[str, int], ...]  # Each include on the way, and then its own file and line.
    entry: pam.Entry
    substack: tuple["Step", ...] | None = None
    is_broken: bool = False  # The line fails, whatever it says.

    @property
    def module(self) -> str:
        return self.entry.module.rpartition("/")[2].removesuffix(".so")

    def cause(self, text: str) -> Cause:
        return Cause(*self.trail[-1], text)

    def action(self, code: str) -> str:
        found = None if self.is_broken and self.entry.includes else actions(self.entry.control)
        return found.get(code, found.get("default", "bad")) if found else "bad"


@cache
def actions(control: str) -> dict[str, str] | None:
    """The action for each return code. None for a control that PAM can't read, which fails the stack."""
    text = _KEYWORDS.get(control.lower(), control)
    if not text.strip() or _PAIR.sub("", text).strip():
        return None
    pairs = _PAIR.findall(text)
    # For a code the last pair wins, and for `default` the first.
    return dict(pairs) | {code: action for code, action in reversed(pairs) if code == "default"}


class Stack:
    def __init__(self, host: Host, services: Sequence[str], kind: str = "account") -> None:
        """Read the stack of the first of `services` that has lines of that type."""
        self.faults: list[Cause] = []
        self.unread: list[str] = []
        self.not_found: list[str] = []  # Includes, whether they are missing or were not read.
        self.abort: Cause | None = None  # PAM doesn't even start.
        self.is_endless = False
        self.is_abridged = False  # A copy lacks a file that may hold some of its lines.
        self.steps: tuple[Step, ...] = ()
        self.path: str | None = None
        self._host, self.kind, self._lines = host, kind, 0
        for service in services:
            if not self.steps and not self.unread and not self.abort and (path := self._find(service)):
                self.steps, self.path = tuple(self._read(path, ())), path

    @property
    def is_whole(self) -> bool:
        return bool(self.steps) and not (self.unread or self.is_endless or self.is_abridged)

    def modules(self, steps: Sequence[Step] | None = None) -> Iterator[Step]:
        for step in self.steps if steps is None else steps:
            if step.substack is None:
                yield step
            else:
                yield from self.modules(step.substack)

    def _find(self, name: str) -> str | None:
        for path in pam.paths_of(name):
            if self._host.file(path).error or self._host.exists(path) is Answer.UNKNOWN:
                self.unread.append(path)
                return None
            if self._host.exists(path) is Answer.YES:
                return path
        return None

    def _read(self, path: str, above: tuple[tuple[str, int], ...]) -> Iterator[Step]:
        for entry in self._host.peek(path, pam.parse).entries:
            step = Step((*above, (path, entry.line)), entry)
            is_of_kind = entry.type in (self.kind, pam.INCLUDE_ALL)
            if is_of_kind:
                self._lines += 1
            if self._lines > MOST_LINES:
                self.is_endless = True
            elif is_of_kind and entry.includes:
                yield from self._include(step)
            elif is_of_kind:
                if reason := _malformation(entry):
                    self.faults.append(step.cause(reason))
                yield Step(step.trail, entry, is_broken=not entry.module)
            elif entry.type not in pam.TYPES and self._is_read_for_kind(above):
                self.faults.append(step.cause("PAM knows no such type of line"))
                yield Step(step.trail, entry, is_broken=True)

    def _is_read_for_kind(self, above: tuple[tuple[str, int], ...]) -> bool:
        """A line of no known type joins the stack that included it, and otherwise that for auth."""
        entries = (
            each for path, line in above for each in self._host.peek(path, pam.parse).entries if each.line == line
        )
        return self.kind == "auth" or any(each.type == self.kind for each in entries)

    def _include(self, step: Step) -> Iterator[Step]:
        name, unread = step.entry.module, len(self.unread)
        is_for_all = step.entry.type == pam.INCLUDE_ALL
        path = self._find(name) if name else None
        if name and path is None:
            self.not_found.append(pam.paths_of(name)[0])
        is_beside = self.kind != "account" or re.fullmatch(r"common-(auth|password|session\S*)", name)
        if path is None and not self._host.is_live and is_beside:
            self.is_abridged = self.is_abridged or not name.startswith("common-") or self.kind in name
            del self.unread[unread:]  # A copy may well hold only what concerns accounts.
        elif path is None and len(self.unread) == unread:
            self.faults.append(step.cause(f"it includes {name!r}, and there is no such file"))
            self.abort = self.abort or (self.faults[-1] if is_for_all else None)
            yield Step(step.trail, step.entry, is_broken=True)
        elif path and (len(step.trail) >= DEEPEST or path in (each for each, _ in step.trail)):
            self.faults.append(step.cause("its includes go round in a loop, or too deep"))
            self.is_endless = True
        elif path and step.entry.control.lower() == "substack":
            yield Step(step.trail, step.entry, tuple(self._read(path, step.trail)))
        elif path:
            yield from self._read(path, step.trail)


def _malformation(entry: pam.Entry) -> str | None:
    if not entry.module:
        return "it names no module"
    if actions(entry.control) is None:
        return "PAM can't read its control, so it always fails"
    if entry.module != entry.module.rstrip(lines.BLANKS):
        return "PAM takes the carriage return at its end as part of the module's name"
    return None


class State(Enum):
    OPEN = auto()
    PASSING = auto()
    WILL_FAIL = auto()  # An `ok` on a result that is no success: the stack fails, and a `done` still ends it.
    FAILING = auto()


def advance(steps: Sequence[Step], index: int, code: str, state: State, start: State) -> tuple[int, State]:
    """The next step, which is past the last when the stack is decided, and the state there."""
    action, end = steps[index].action(code), len(steps)
    if action in ("ok", "done"):
        if state in (State.OPEN, State.PASSING):
            state = State.PASSING if code == "success" else State.WILL_FAIL
        is_decided = action == "done" and state is not State.FAILING
        return (end if is_decided else index + 1), state
    if action in ("bad", "die"):
        return (end if action == "die" else index + 1), State.FAILING
    if action in ("ignore", "reset"):
        return index + 1, (start if action == "reset" else state)
    target = index + 1 + int(action)
    return (target, state) if target <= end else (end, State.FAILING)


def endings(steps: Sequence[Step], outcomes: Callable[[Step], list[Outcome]], start: State) -> dict[State, Condition]:
    """For whom the stack ends in each state."""
    reached: list[dict[State, Condition]] = [defaultdict(lambda: NOBODY) for _ in range(len(steps) + 1)]
    reached[0][start] = EVERYONE
    for index, step in enumerate(steps):
        for state, users in reached[index].items():
            if step.substack is not None:
                for after, ended in endings(step.substack, outcomes, state).items():
                    reached[index + 1][after] |= users & ended
                continue
            if users is NOBODY:
                continue
            for outcome in outcomes(step):
                target, after = advance(steps, index, outcome.code, state, start)
                reached[target][after] |= users & outcome.when
                users &= ~outcome.when
    return {state: users for state, users in reached[-1].items() if users is not NOBODY}
