"""Files of NAME=value lines, such as /etc/pbs.conf and /etc/sysconfig/network. Nothing is evaluated."""

import re
from typing import Dict, List, NamedTuple

from . import lines
from .lines import Line

_ASSIGNMENT = re.compile(r"""\s*(?:export\s+)?(\w+)=["']?([^\s"'#]*)""")


class Variable(NamedTuple):
    line: int
    value: str


class ShellVariables(NamedTuple):
    lines: List[Line]
    by_name: Dict[str, Variable]

    def value(self, name: str) -> str:
        return self.by_name[name].value if name in self.by_name else ""


def parse(data: bytes) -> ShellVariables:
    all_lines = lines.split(data)
    by_name = {}
    for line in all_lines:
        match = _ASSIGNMENT.match(line.text)
        if match:
            by_name[match.group(1)] = Variable(line.number, match.group(2))
    return ShellVariables(all_lines, by_name)
