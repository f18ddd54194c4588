"""Whether anything starts the responders that answer the name service and pam_sss."""

from typing import NamedTuple

from muster.formats.sssd.kinds import words
from muster.model.host import Host
from muster.systems.access.facts import SssdFacts
from muster.systems.access.model.sssd.config import Config


class Unstarted(NamedTuple):
    names: tuple[str, ...] = ()
    is_proved: bool = False  # Otherwise the source may not show a socket unit that is enabled.


def unstarted(host: Host, config: Config | None) -> Unstarted:
    """Where a copy's `services` lists neither, both are taken to be started by their sockets."""
    facts = host.facts_of(SssdFacts)
    if config is None or facts is None or facts.sockets is None:
        return Unstarted()
    listing = config.setting("sssd", "services")
    unlisted = [name for name in ("nss", "pam") if name not in words(listing.value if listing else "")]
    is_proved = facts.is_installed and not host.record.is_copy
    lacking = tuple(name for name in unlisted if name not in facts.sockets)
    return Unstarted(lacking, is_proved) if lacking and (is_proved or len(unlisted) == 1) else Unstarted()
