"""Invent a user who meets a Condition, and so compare two by meaning."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from muster.systems.access.model.users import dn, traits
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, Condition, is_unknown
from muster.systems.access.model.users.traits import ENTRY, GID, NAME, UID, Circumstance, Match, Question, Trait

_MOST_STEPS = 5000
_SINGLE_VALUED = frozenset({NAME, ENTRY, *traits.NUMERIC, *traits.CASE_EXACT})
_ALWAYS_SET = frozenset({NAME, ENTRY, UID, GID})
_FILLERS = ("someone", "another", "10000", "uid=someone,o=elsewhere")

Answers = dict[Question, bool]


class Undecided(Exception):
    """The search was given up."""


@dataclass(frozen=True)
class Example:
    """An invented user. Called with a question, it answers as any Person does."""

    attributes: dict[str, list[str]]
    answers: Answers

    def __call__(self, question: Question) -> bool | None:
        if question in self.answers or not isinstance(question, Trait):
            return self.answers.get(question)
        assumed = _FILLERS if question.attribute == UID else ()
        return any(map(question.matches, self.attributes.get(question.attribute, assumed)))

    def __str__(self) -> str:
        """What sets the user apart, without what every account has."""
        described = ((self._describe(question, answer), answer) for question, answer in self.answers.items())
        phrases = dict.fromkeys(described)
        had = " and ".join(phrase for phrase, answer in phrases if phrase and answer)
        lacked = " or ".join(phrase for phrase, answer in phrases if phrase and not answer)
        parts = [f"{word} {listed}" for word, listed in (("with", had), ("without", lacked)) if listed]
        return f"a user {', and '.join(parts)}" if parts else "an ordinary user"

    def _describe(self, question: Question, answer: bool) -> str | None:
        """What the user has or lacks by this answer. None if it is not worth saying."""
        if isinstance(question, Circumstance):
            return f"a login where {question.text}" if answer else None
        if not isinstance(question, Trait):
            return None
        if question.attribute == NAME:
            return f"the name {self.attributes[NAME][0]}" if answer else None
        if question.attribute == ENTRY:
            return None if answer else f"an entry under {min(question.values)}"
        if question.attribute == "objectclass":
            return None if answer else f"objectClass={min(question.values)}"
        values = [each for each in self.attributes[question.attribute] if question.matches(each)]
        if question.match is Match.GROUP:
            name = dn.first_value(values[0]) if values else min(question.values)
            return f"the group {name.replace(traits.BY_GID, 'with gid ')}"
        if question.match is Match.LIKE and question.values == {"*"} and question.attribute in _SINGLE_VALUED:
            return None if answer else traits.spelt(question.attribute)
        if not answer and (question.match in (Match.AT_MOST, Match.HAS_BITS) or question.attribute == traits.SHELL):
            return None
        return f"{traits.spelt(question.attribute)}={values[0] if answer else min(question.values)}"


class Relation(StrEnum):
    EQUAL = "equal"
    NARROWER = "narrower"
    WIDER = "wider"
    UNRELATED = "unrelated"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Comparison:
    relation: Relation  # Of the first to the second.
    only_first: Example | None = None
    only_second: Example | None = None


def compare(first: Condition, second: Condition) -> Comparison:
    """Relate the users of two conditions. An unknown that both depend on is no difference."""
    try:
        if not may_be_met(first & ~second) and not may_be_met(second & ~first):
            return Comparison(Relation.EQUAL)
        extra, lacking = telling_apart(first, second), telling_apart(second, first)
        if extra and lacking:
            return Comparison(Relation.UNRELATED, extra, lacking)
        if extra and not may_be_met(second & ~first):
            return Comparison(Relation.WIDER, extra)
        if lacking and not may_be_met(first & ~second):
            return Comparison(Relation.NARROWER, None, lacking)
        return Comparison(Relation.UNKNOWN, extra, lacking)
    except Undecided:
        return Comparison(Relation.UNKNOWN)


def telling_apart(passed: Condition, failed: Condition) -> Example | None:
    """A user who passes the one and fails the other, whatever the answer to a question that only one leaves open."""
    shared = set(passed.questions) & set(failed.questions)
    try:
        return _example((passed & ~failed).surely(lambda question: is_unknown(question) and question not in shared))
    except Undecided:
        return None


def may_be_met(condition: Condition) -> bool:
    try:
        return _example(condition) is not None
    except Undecided:
        return True


@cache
def _example(condition: Condition) -> Example | None:
    todo: list[tuple[Condition, Answers, dict[str, list[str]]]] = [(condition, {}, {})]
    for _ in range(_MOST_STEPS):
        if not todo:
            return None
        node, answers, attributes = todo.pop()
        if node is EVERYONE:
            return Example(attributes, answers)
        if node is NOBODY:
            continue
        for answer, branch in ((True, node.yes), (False, node.no)):
            question, extended = node.question, answers | {node.question: answer}
            if branch is NOBODY:
                continue
            if not isinstance(question, Trait):
                todo.append((branch, extended, attributes))
            elif (values := _values(question.attribute, extended)) is not None:
                todo.append((branch, extended, attributes | {question.attribute: values}))
    raise Undecided


def _values(attribute: str, answers: Answers) -> list[str] | None:
    """Values of one attribute that give these answers, if there are any."""
    asked: dict[bool, list[Trait]] = defaultdict(list)
    for question, answer in answers.items():
        if isinstance(question, Trait) and question.attribute == attribute:
            asked[answer].append(question)
    allowed = [each for each in _candidates(asked) if not any(trait.matches(each) for trait in asked[False])]
    if attribute in _SINGLE_VALUED and (asked[True] or attribute in _ALWAYS_SET):
        return next(([each] for each in allowed if all(trait.matches(each) for trait in asked[True])), None)
    found = [next(filter(trait.matches, allowed), "") for trait in asked[True]]
    return found if all(found) else None


def _candidates(asked: dict[bool, list[Trait]]) -> Iterator[str]:
    every = [*asked[True], *asked[False]]
    named = {dn.first_value(value) for trait in every if trait.match is Match.EQUALS for value in trait.values}
    if every[0].attribute in traits.NUMERIC:
        numbers = [int(value) for trait in every for value in sorted(trait.values) if traits.is_number(value)]
        yield from map(str, [10_000, *(number + step for number in numbers for step in (0, 1, -1))])
        return
    patterns = [value for trait in asked[True] if trait.match is Match.LIKE for value in sorted(trait.values)]
    for trait in every:
        if trait not in asked[True] and trait.match is not Match.EQUALS:
            continue
        for value in sorted(trait.values):
            if trait.match in (Match.UNDER, Match.CHILD_OF):
                yield from (f"uid=someone,{value}", f"uid=someone,ou=below,{value}")
            elif trait.match is Match.GROUP:
                # A POSIX group and a memberOf value of the same name are taken to be one group.
                if dn.fold(value) not in named:
                    yield f"cn={dn.fold(value)}"
            elif trait.match is not Match.LIKE:
                yield value
    for pattern in [*patterns, *(one + other for one in patterns[:8] for other in patterns[:8] if one != other)]:
        pieces = [re.sub(r"\[(.)\]", r"\1", piece) for piece in re.split(r"[*?](?!\])", pattern)]
        yield from (filler.join(pieces) for filler in ("x", "0", ""))
    yield from _FILLERS
