"""Slurm's host lists, such as `c[01-04,09],gpu1`.

ClusterShell reads the same notation into a sorted set. Slurm keeps the order, by which it pairs NodeName with NodeAddr.
"""

import itertools
import re
from typing import List

MOST_NAMES = 131072  # Twice the nodes that Slurm can address.
_LONGEST_RANGE = 65536
_LONGEST_NAME = 255  # DNS allows no more.
_ITEM = re.compile(r"(?:[^\s,\[]+|\[[^\[\]]*\]|\[)+")
_RANGE = re.compile(r"\s*([0-9]{1,18})(?:-([0-9]{1,18})?)?\Z")


class BadList(ValueError):
    """Slurm refuses the list."""


class TooLong(ValueError):
    """Muster refuses the list."""


def expand(text: str, room: int = MOST_NAMES) -> List[str]:
    names: List[str] = []
    for item in _ITEM.findall(text):
        parts = re.split(r"\[([^\[\]]*)\]", item)
        if any("[" in part for part in parts[::2]):
            raise BadList("a bracket is left open")
        choices, count = [], 1
        for index, part in enumerate(parts):
            choices.append(_numbers(part, room // count) if index % 2 else [part])
            count *= len(choices[-1])
        if len(names) + count > room:
            raise _too_long()
        if sum(len(each[-1]) for each in choices) > _LONGEST_NAME:
            raise TooLong("it has a name of over {} characters".format(_LONGEST_NAME))
        names += map("".join, itertools.product(*choices))
    return names


def _numbers(ranges: str, room: int) -> List[str]:
    numbers: List[str] = []
    for each in ranges.split(","):
        match = _RANGE.match(each)
        if not match or int(match.group(2) or match.group(1)) < int(match.group(1)):
            raise BadList("[{}] is not a range".format(each[:40]))
        low, high = match.group(1), match.group(2) or match.group(1)
        if len(numbers) + int(high) - int(low) >= room:
            raise _too_long()
        if int(high) - int(low) >= _LONGEST_RANGE:
            raise BadList("[{}] is longer than Slurm allows".format(each))
        numbers += (str(number).zfill(len(low)) for number in range(int(low), int(high) + 1))
    return numbers


def _too_long() -> TooLong:
    return TooLong("it takes the node lists past Muster's limit of {:,} names".format(MOST_NAMES))
