"""Users who are in no export of the directory."""

from muster.systems.access.model.users.conditions import Person
from muster.systems.access.model.users.traits import GID, NAME, SHELL, UID, Match, Question, Trait

_EVERY_ACCOUNT = frozenset({"posixaccount", "user"})
# They tell only that an account has ids, and a shell that works.
_USUAL = {UID: "1", GID: "1", SHELL: "/bin/sh"}


def local(name: str) -> Person:
    """A local account, which has no entry in the directory."""

    def answer(question: Question) -> bool | None:
        return question.attribute == NAME and question.matches(name) if isinstance(question, Trait) else None

    return answer


def assumed(name: str) -> Person:
    """A user who is taken to have an account in the directory, of which only the name is known."""

    def answer(question: Question) -> bool | None:
        if not isinstance(question, Trait):
            return None
        if question.attribute == NAME:
            return question.matches(name)
        if question.match is Match.LIKE and question.attribute in _USUAL:
            return question.matches(_USUAL[question.attribute])
        is_account = question.attribute == "objectclass" and not question.values.isdisjoint(_EVERY_ACCOUNT)
        return True if is_account or question.match is Match.UNDER else None

    return answer
