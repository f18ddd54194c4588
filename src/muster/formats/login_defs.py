"""/etc/login.defs, as Linux-PAM's modules read it."""

import re
from typing import Dict

from . import lines

PATH = "/etc/login.defs"


def parse(data: bytes) -> Dict[str, str]:
    """Each value by its name in upper case. The first line for a name wins."""
    values: Dict[str, str] = {}
    for line in lines.split(data):
        match = re.match(r"\s*([^\s=]+)[\s=]*(.*)", line.text.partition("#")[0])
        if match:
            values.setdefault(match.group(1).upper(), match.group(2).rstrip())
    return values
