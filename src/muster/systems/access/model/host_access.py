"""The two ways onto a host: a login by SSH, and the `su -` with which slurmd fetches a job's environment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from muster.formats import pam
from muster.model.host import Host
from muster.model.terms import Answer
from muster.systems.access.facts import PamFacts
from muster.systems.access.model import compat_lines
from muster.systems.access.model.identities import Identities
from muster.systems.access.model.pam import modules
from muster.systems.access.model.pam.call import Call
from muster.systems.access.model.pam.netgroups import Netgroups
from muster.systems.access.model.pam.other_stacks import OtherStacks
from muster.systems.access.model.pam.stack import Outcome, Stack, State, Step, advance, endings
from muster.systems.access.model.sshd import Sshd
from muster.systems.access.model.sssd.checks import Check, Request
from muster.systems.access.model.sssd.config import Cause, Config
from muster.systems.access.model.users.conditions import (
    EVERYONE,
    NOBODY,
    Condition,
    Person,
    all_of,
    is_circumstance,
    unknown,
)
from muster.systems.access.model.users.directory import Directory
from muster.systems.access.model.users.traits import HAS_JOB, Circumstance, Question, Unknown, spelt

LOGIN, JOB = "sshd", "su-l"

_EFFECTS = {"done": "and that settles it", "die": "and that refuses the user", "bad": "and that refuses the user"}


@dataclass
class Trace:
    """One user's way through a service: the answer, and the lines that led to it."""

    answer: Answer
    chain: list[Cause] = field(default_factory=list)
    blame: Cause | None = None  # The line that refuses.
    doubts: list[str] = field(default_factory=list)


class ServiceAccess:
    """Whom one host admits through one PAM service."""

    def __init__(self, host: Host, identities: Identities, request: Request, directory: Directory | None) -> None:
        self.identities, self.request = identities, request
        self.host = host
        self._outcomes: dict[Step, list[Outcome]] = {}
        is_login = request.service == LOGIN
        # A su that has no su-l is shadow's, which uses one service for both.
        has_own = is_login or any(host.file(path).kind != "absent" for path in pam.paths_of(JOB))
        services = [request.service if has_own else "su", "other"] if host.facts_of(PamFacts) else []
        self.stack = Stack(host, services)
        self._netgroups = Netgroups(host, identities, directory)
        self.sshd = Sshd(host, identities, directory) if is_login else None
        self.bypass = self.sshd.bypass if self.sshd else None
        self.others = OtherStacks(host, [] if self.bypass else services, self._call, is_login)
        of_sshd = self.sshd.checks() if self.sshd else []
        of_sshd = [each._replace(passes=identities.by_names_shown(each.passes)) for each in of_sshd]
        self.checks: list[Check] = [*identities.existence, *of_sshd]
        self.checks += compat_lines.checks(host, identities, self._netgroups)

    @cached_property
    def doubt(self) -> str | None:
        """Why the stack is not known. SSSD is then taken to decide for its own users."""
        stack = self.stack
        if self.bypass or stack.abort:
            return None
        if stack.unread:
            return f"{stack.unread[0]} was not read"
        if stack.is_endless:
            return f"the includes of {stack.path} never end"
        return None if stack.steps else f"no PAM account stack was found for {self.request.service}"

    @cached_property
    def by_pam(self) -> Condition:
        if self.doubt:
            identities = self.identities
            return identities.is_local | ~identities.in_sssd | identities.admitted_by_sssd(self.request)
        return EVERYONE if self.bypass else self.through(self.outcomes)

    def through(self, outcomes: Callable[[Step], list[Outcome]]) -> Condition:
        return (
            NOBODY if self.stack.abort else endings(self.stack.steps, outcomes, State.OPEN).get(State.PASSING, NOBODY)
        )

    @cached_property
    def admits_by_circumstance(self) -> Condition:
        """Who is admitted, with the circumstances left open."""
        return all_of(check.passes for check in self.checks) & self.by_pam & self.others.may_pass

    @cached_property
    def admits(self) -> Condition:
        """Who is admitted from some origin and, for a login, with no job on the host."""
        return self.admits_by_circumstance.given(self._usually).possibly(is_circumstance)

    @cached_property
    def admits_with_job(self) -> Condition:
        """Who is admitted from some origin, with a job on the host."""
        with_job = self.admits_by_circumstance.given(lambda question: True if question == HAS_JOB else None)
        return with_job.possibly(is_circumstance)

    @cached_property
    def files_named(self) -> list[str]:
        """The includes that were not found, and the files that the modules consult."""
        consulted = (path for step in self.stack.modules() for path in pam.consulted(step.entry))
        return [*self.stack.not_found, *consulted]

    @cached_property
    def names_a_netgroup(self) -> bool:
        """Whether working out who is admitted looks one up."""
        _ = self.admits
        return self._netgroups.was_asked

    def outcomes(self, step: Step) -> list[Outcome]:
        if step not in self._outcomes:
            found = modules.outcomes(self._call(step))
            if step.module != "pam_sss":
                found = [each._replace(when=self.identities.by_names_shown(each.when)) for each in found]
            self._outcomes[step] = found
        return self._outcomes[step]

    def _call(self, step: Step) -> Call:
        return Call(step, self.host, self.identities, self.request, self._netgroups)

    def trace(self, user: Person, has_job: bool = False) -> Trace:
        def person(question: Question) -> bool | None:
            if question == HAS_JOB:
                return has_job or self._usually(question)
            return user(question)

        by_pam = unknown(self.doubt) if self.doubt else self.by_pam
        left = (all_of(check.passes for check in self.checks) & by_pam & self.others.passes).given(person)
        trace = Trace(left.answer(person), doubts=list(dict.fromkeys(map(_doubt, left.questions))))
        for check in self.checks:
            answer = check.passes.answer(person)
            if answer is Answer.NO:
                return Trace(answer, [*trace.chain, check.refusal], check.refusal)
            if check.approval and answer is Answer.YES:
                trace.chain.append(check.approval)
        if cause := self.bypass or self.stack.abort:
            return Trace(trace.answer, [*trace.chain, cause], self.stack.abort, trace.doubts)
        if self.doubt:
            self._walk_sssd_alone(person, trace)
        else:
            self._walk(self.stack.steps, State.OPEN, person, trace)
        if trace.answer is Answer.NO and by_pam.answer(person) is not Answer.NO:
            trace.blame = self.others.refusal(person)
            trace.chain += [trace.blame] if trace.blame else []
        if trace.answer is Answer.NO and not trace.blame:
            trace.blame = Cause(self.stack.path, None, "no module admits the user")
        return trace

    def _usually(self, question: Question) -> bool | None:
        return self.request.service == JOB if question == HAS_JOB else None

    def _walk_sssd_alone(self, person: Person, trace: Trace) -> None:
        step = Step((), pam.Entry(0, "account", "required", "pam_sss.so", ()))
        outcome = next(each for each in self.outcomes(step) if each.when.answer(person) is not Answer.NO)
        if outcome.when.answer(person) is Answer.YES:
            trace.chain += outcome.causes
            trace.blame = outcome.causes[0] if outcome.causes and outcome.code != "success" else None

    def _walk(self, steps: Sequence[Step], start: State, person: Person, trace: Trace) -> State | None:
        """Add each step to the trace, and give the final state. None once a module's answer is unknown."""
        index, state = 0, start
        while index < len(steps):
            step = steps[index]
            entered = [Cause(*each, "") for each in step.trail[:-1]]
            trace.chain += [each for each in entered if each not in trace.chain]
            if step.substack is not None:
                inner = self._walk(step.substack, state, person, trace)
                if inner is None:
                    return None
                index, state = index + 1, inner
                continue
            outcome = next(each for each in self.outcomes(step) if each.when.answer(person) is not Answer.NO)
            if outcome.when.answer(person) is Answer.UNKNOWN:
                if trace.answer is Answer.UNKNOWN:
                    causes = (each._replace(text="may decide") for each in outcome.causes)
                    trace.chain += [step.cause("unknown"), *causes]
                    return None
                trace.chain.append(step.cause("unknown, and the answer is the same whatever it says"))
                index, state = advance(steps, index, outcome.code, state, start)
                continue
            action, was = step.action(outcome.code), state
            effect = f"which skips the next {action}" if action.isdigit() else _EFFECTS.get(action)
            effect = "which is ignored" if action == "ignore" and outcome.code != "ignore" else effect
            trace.chain += [step.cause(", ".join(filter(None, (outcome.code, effect)))), *outcome.causes]
            index, state = advance(steps, index, outcome.code, state, start)
            is_refusal = state in (State.FAILING, State.WILL_FAIL) and was is not state
            # pam_deny only carries out what an earlier module decided.
            if is_refusal and not (step.module == "pam_deny" and trace.blame):
                trace.blame = outcome.causes[0] if outcome.causes else step.cause(f"{step.module} refuses the user")
            elif state is not State.FAILING and outcome.causes and outcome.code != "success":
                trace.blame = outcome.causes[0]
        return state


def _doubt(question: Question) -> str:
    if isinstance(question, Unknown):
        return question.reason
    if isinstance(question, Circumstance):
        return f"it depends on whether {question.text}"
    if question.view:
        return "the user's groups are not known"
    return f"the user's {spelt(question.attribute)} is not known"


class HostAccess:
    """Whom a host admits, for a login and for a job's start."""

    def __init__(
        self, host: Host, config: Config | None, login: Request, job: Request, directory: Directory | None
    ) -> None:
        self.identities = Identities(host, config)
        self.login = ServiceAccess(host, self.identities, login, directory)
        self.job = ServiceAccess(host, self.identities, job, directory)

    @property
    def names_a_netgroup(self) -> bool:
        return self.login.names_a_netgroup or self.job.names_a_netgroup
