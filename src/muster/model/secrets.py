"""Compare secrets by their keyed digests."""

from muster.model.terms import Answer
from muster.node.secrets import key_id


def are_same(one: str | None, other: str | None) -> Answer:
    if not one or not other or key_id(one) is None or key_id(one) != key_id(other):
        return Answer.UNKNOWN
    return Answer.of(one == other)
