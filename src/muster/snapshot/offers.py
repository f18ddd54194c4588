"""The secrets that the controller may deliver. Rules and plans see only their keyed digests."""

import base64
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from muster.failure import MusterError
from muster.formats import lines
from muster.node.root import SIZE_LIMIT
from muster.node.secrets import keyed_digest
from muster.node.survey import Json
from muster.snapshot.records import HostRecord
from muster.variables import schema
from muster.variables.schema import Variable

SECTION = "offers"
_VAULT_HEADER = b"$ANSIBLE_VAULT;"


def _decrypted_by_command(data: bytes) -> bytes:
    """ansible-vault finds the password as Ansible's configuration says, or asks for it on the terminal."""
    command = [sys.executable, "-m", "ansible.cli.vault", "decrypt", "--output", "-", "-"]
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    if done.returncode:
        raise MusterError("ansible-vault can't open it: set ANSIBLE_VAULT_PASSWORD_FILE to its password's file")
    return done.stdout


@dataclass(frozen=True)
class Secrets:
    value_of: Callable[[str], object] = field(default=lambda name: None, repr=False)
    decrypt: Callable[[bytes], bytes] = _decrypted_by_command

    def offers(self, key: Callable[[], str]) -> Json:
        """By variable: its digest, or why it can't be used. A check goes on without it, so that is no failure."""
        found: Json = {}
        for variable in schema.deliverable():
            try:
                if (data := self._content(variable)) is not None:
                    found[variable.name] = {"digest": _digest(variable, data, key())}
            except MusterError as error:
                found[variable.name] = {"error": str(error)}
        return found

    def for_request(self, wanted: Mapping[str, str], key: str) -> dict[str, str]:
        """By digest, each secret in base64. `wanted` has the variable of each digest."""
        found = {}
        for digest, name in wanted.items():
            variable = next((each for each in schema.deliverable() if each.name == name), None)
            data = self._content(variable) if variable else None
            if not variable or data is None:
                raise MusterError(f"the plan delivers {name}, which is not set")
            if _digest(variable, data, key) != digest:
                raise MusterError(f"{name}, or the digest key, is not what the plan was made with")
            found[digest] = base64.b64encode(data).decode()
        return found

    def _content(self, variable: Variable) -> bytes | None:
        value = schema.converted(variable, self.value_of(variable.name))
        if value is None:
            return None
        if variable.delivery and not variable.delivery.is_file:
            return lines.encode(value)
        path = Path(value).expanduser()
        # The value is not quoted: a key may have been given in the place of its path.
        unusable = f"the file that {variable.name} names can't be used"
        try:
            if not path.is_file() or not 0 < path.stat().st_size <= SIZE_LIMIT:
                raise MusterError("it is missing, empty or no key")
            data = path.read_bytes()
            return self.decrypt(data) if data.startswith(_VAULT_HEADER) else data
        except OSError as error:
            raise MusterError(f"{unusable}: {error.strerror}") from None
        except MusterError as error:
            raise MusterError(f"{unusable}: {error}") from None


def note(host: HostRecord, offers: Json) -> None:
    if offers:
        host.facts[SECTION] = {**host.facts.get(SECTION, {}), **offers}


def _digest(variable: Variable, data: bytes, key: str) -> str:
    assert variable.delivery
    return keyed_digest(key, variable.delivery.meaning(data))
