"""The keys with which a host signs and verifies under auth/slurm."""

import posixpath
from collections.abc import Mapping
from typing import NamedTuple

from muster.formats.slurm import needs
from muster.formats.slurm.listing import is_before
from muster.formats.versions import Version
from muster.model.terms import Answer
from muster.systems.slurm.model.installation import Installation
from muster.systems.slurm.model.member import Member

_HAS_KEY_SETS = (24, 5)


class Keyring(NamedTuple):
    """Keyed digests. A munge key or a slurm.key is one key with no id."""

    signs_with: str
    key_id: str | None = None
    by_id: Mapping[str, str] | None = None

    def verifies(self, sender: "Keyring") -> bool:
        if self.by_id is None or sender.key_id is None:
            return self.signs_with == sender.signs_with
        return self.by_id.get(sender.key_id) == sender.signs_with

    def works_with(self, other: "Keyring") -> bool:
        """While keys are rotated, the sets differ and each still has the key that the other signs with."""
        return self.verifies(other) and other.verifies(self)


def path_on(member: Member, installation: Installation, release: Version | None) -> str:
    """slurm.jwks where the host has one and its release reads it, and otherwise slurm.key."""
    directory = member.facts.own_key_directory or posixpath.dirname((member.local or installation.config).path)
    key_set, single_key = needs.own_keys(directory)
    has_set = member.host.exists(key_set) is Answer.YES and not is_before(_HAS_KEY_SETS, release)
    return key_set if has_set else single_key


def keyring_of(member: Member, path: str) -> Keyring | None:
    """None if the file is missing, was not read, or is refused."""
    digest, key_set = member.host.secret(path), member.facts.key_set
    if not digest or not key_set or not path.endswith(".jwks"):
        return Keyring(digest) if digest else None
    if "fault" in key_set:
        return None
    return Keyring(key_set["digests"][key_set["default"]], key_set["default"], key_set["digests"])
