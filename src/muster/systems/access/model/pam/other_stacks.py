"""A service's auth and session stacks.

sshd runs the session stack for every login, and the auth stack only for a password. su runs both.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

from muster.model.host import Host
from muster.model.terms import Answer
from muster.systems.access.model.pam import other_modules
from muster.systems.access.model.pam.call import Call
from muster.systems.access.model.pam.stack import Outcome, Stack, State, Step, advance, endings
from muster.systems.access.model.sssd.config import Cause
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, Condition, Person, all_of, is_unknown

_ASKS_FOR_PASSWORD = "su asks for a password, which slurmd does not have"


class OtherStacks:
    """A stack that the source does not wholly show is taken to pass."""

    def __init__(self, host: Host, services: Sequence[str], call: Callable[[Step], Call], is_login: bool) -> None:
        # A copy may hold `other` and only the account lines of the service.
        self.auth, self.session = (
            Stack(host, services[: 2 if host.is_live else 1], each) for each in ("auth", "session")
        )
        self._always_run = [self.session] if is_login else [self.auth, self.session]
        self._outcomes = {
            self.auth: cache(lambda step: other_modules.for_auth(call(step))),
            self.session: cache(lambda step: other_modules.for_session(call(step))),
        }

    @cached_property
    def passes(self) -> Condition:
        return all_of(map(self.through, self._always_run))

    @cached_property
    def may_pass(self) -> Condition:
        """For the rules, which a site's own script for setting sessions up should not silence."""
        return self.passes.possibly(is_unknown)

    def through(self, stack: Stack) -> Condition:
        if not stack.is_whole:
            return EVERYONE
        return endings(stack.steps, self._outcomes[stack], State.OPEN).get(State.PASSING, NOBODY)

    def refuses_password(self, person: Person) -> bool:
        return self.through(self.auth).answer(person) is Answer.NO

    def refusal(self, person: Person) -> Cause | None:
        """The line that refuses a user."""
        stack = next((each for each in self._always_run if self.through(each).answer(person) is Answer.NO), None)
        if stack is None:
            return None
        failed: list[tuple[Step, Outcome]] = []
        self._walk(stack, stack.steps, State.OPEN, person, failed)
        if not failed:
            return Cause(stack.path, None, f"no module of the {stack.kind} stack admits the user")
        step, outcome = failed[0]
        if outcome.causes:
            return outcome.causes[0]
        if stack is self.auth and step.module in ("pam_deny", "pam_unix", "pam_sss"):
            return step.cause(_ASKS_FOR_PASSWORD)
        return step.cause(f"{outcome.code}, and that fails the {stack.kind} stack")

    def _walk(
        self, stack: Stack, steps: Sequence[Step], start: State, person: Person, failed: list[tuple[Step, Outcome]]
    ) -> State:
        index, state = 0, start
        while index < len(steps):
            step = steps[index]
            if step.substack is not None:
                index, state = index + 1, self._walk(stack, step.substack, state, person, failed)
                continue
            outcome = next(each for each in self._outcomes[stack](step) if each.when.answer(person) is not Answer.NO)
            index, state = advance(steps, index, outcome.code, state, start)
            if state in (State.FAILING, State.WILL_FAIL):
                failed.append((step, outcome))
        return state
