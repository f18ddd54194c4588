"""Repairs that deliver a secret from the controller, once its digest is seen to be the one that the peers have."""

from muster.model.host import Host
from muster.model.secrets import are_same
from muster.model.terms import Answer
from muster.rules.fixes import Access, Change, Secret
from muster.variables.schema import Variable


def obstacle(host: Host, variable: Variable, wanted: str | None, holder: Host) -> str:
    """What to do before the secret that `holder` has can be delivered to the host. Empty: nothing."""
    assert variable.delivery
    offer, noun = host.facts.offers.get(variable.name), variable.delivery.noun
    if offer is None:
        source = "a file on the controller that holds " if variable.delivery.is_file else ""
        return f"set {variable.name} to {source}{noun}, and Muster delivers it"
    if "error" in offer:
        return offer["error"]
    answer = are_same(offer["digest"], wanted)
    if answer is Answer.UNKNOWN:
        return f"read {holder.name} again: {variable.name} can't be compared with what it has"
    return f"correct {variable.name}: it is not {noun} that {holder.name} has" if answer is Answer.NO else ""


def key_file(path: str, variable: Variable, digest: str, access: Access | None) -> tuple[Change, ...]:
    """With no `access`, a file that is there keeps its owner and mode."""
    return (Secret(path, variable.name, digest, is_key=True), *([access] if access else []))
