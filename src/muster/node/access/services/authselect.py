"""Have authselect write the PAM stacks and nsswitch.conf that it owns."""

import re
from typing import Dict, List

from ... import programs
from ...files import Refusal
from ...services import Service
from ...survey import Json

_TIME_LIMIT = 60


class Authselect(Service):
    """The option `profile` is a profile's name, and then its features. Edits by hand are never forced away."""

    order = 30
    format_version = 4

    def __init__(self, options: Dict[str, str], state_directory: str = "") -> None:
        super().__init__(options, state_directory)
        self._profile = options["profile"].split()
        if not self._profile or not all(re.fullmatch(r"\w[\w./-]*", each) for each in self._profile):
            raise ValueError("{} is no profile of authselect".format(options["profile"]))

    def intent(self) -> str:
        return "run authselect select " + " ".join(self._profile)

    def observe(self) -> Json:
        _run("check")
        return {"profile": _run("current", "--raw").split()}

    def reads(self, path: str) -> bool:
        return False

    def reload(self) -> str:
        return _select(self._profile)

    def restore(self) -> str:
        return "" if _run("current", "--raw").split() == self.before["profile"] else _select(self.before["profile"])


def _select(profile: List[str]) -> str:
    _run("select", *profile)
    return "ran authselect select " + " ".join(profile)


def _run(*arguments: str) -> str:
    program = programs.find("authselect")
    succeeded, output = programs.run([program, *arguments], _TIME_LIMIT) if program else (False, "it is not installed")
    if not succeeded:
        raise Refusal("authselect {} failed: {}".format(arguments[0], " ".join(output.split())[:300]))
    return output
