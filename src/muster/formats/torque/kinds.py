"""The types of value that a MOM's settings take, and when two values mean the same."""

import re
from typing import Hashable, List, Optional, Tuple

from .. import lines
from ..settings import BadValue, Kind
from ..versions import Version
from .mom_config import parse_boolean


def _text_meaning(value: str) -> str:
    text = " ".join(lines.words(value))
    return text.rstrip("/") if text.startswith("/") else text


def _boolean_meaning(value: str) -> Hashable:
    flag = parse_boolean(value)
    return _text_meaning(value) if flag is None else flag


def _number_meaning(value: str) -> Hashable:
    if re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}", value):
        return float(int(value, 16))
    if re.fullmatch(r"0[0-7]{1,20}", value):
        return float(int(value, 8))
    if re.fullmatch(r"-?[0-9]+\.?[0-9]*", value):
        return float(value)
    return _text_meaning(value)


class Boolean(Kind):
    """Some directives parse their own booleans, and miss the words for true that have certain initials."""

    def __init__(self, misread_initials: Tuple[str, ...] = ()) -> None:
        super().__init__("boolean", _boolean_meaning)
        self._misread_initials = misread_initials

    def misreads(self, value: str) -> bool:
        """Whether the directive takes the value for false, though the value does not say so."""
        return value.lower().startswith(self._misread_initials) and value.lower() != "off"

    def fault(self, value: str, release: Optional[Version]) -> Optional[BadValue]:
        return _unreadable(self, value, release) if parse_boolean(value) is None else None


class Number(Kind):
    """What follows the digits is passed over."""

    def __init__(self, least: Optional[int] = None, most: Optional[int] = None) -> None:
        super().__init__("number", _number_meaning)
        self._least, self._most = least, most

    def fault(self, value: str, release: Optional[Version]) -> Optional[BadValue]:
        match = re.match(r"[+-]?(?=\.?[0-9])[0-9]{0,18}", value)
        if not match:
            return _unreadable(self, value, release)
        number = int(match.group().rstrip("+-") or 0)
        if self._least is not None and number < self._least:
            return BadValue("is below {}".format(self._least), is_fatal=False)
        if self._most is not None and number > self._most:
            return BadValue("is above {}".format(self._most), is_fatal=False)
        return None


class Path(Kind):
    """A path that must be absolute."""

    def __init__(self, takes_arguments: bool = False) -> None:
        super().__init__("path", _text_meaning)
        self._takes_arguments = takes_arguments

    def fault(self, value: str, release: Optional[Version]) -> Optional[BadValue]:
        return None if value.startswith("/") else _unreadable(self, value, release, "an absolute")

    def named(self, value: str) -> List[str]:
        return [value.partition(" ")[0] if self._takes_arguments else value]


UNREADABLE = "is not"  # How the reason starts where a value is not of its kind at all.


def _unreadable(kind: Kind, value: str, release: Optional[Version], article: str = "a") -> BadValue:
    bare = value.strip("=\"' \t")
    instead = bare if bare != value and kind.fault(bare, release) is None else None
    return BadValue("{} {} {}".format(UNREADABLE, article, kind.name), instead, is_fatal=False)


BOOLEAN = Boolean()
NUMBER, POSITIVE = Number(), Number(least=1)
HOST = Kind("host", str.lower)
TEXT = Kind("text", _text_meaning)
PATH, COMMAND = Path(), Path(takes_arguments=True)


def is_text(kind: Kind) -> bool:
    """Such a value often holds a path, or the host's own name."""
    return kind.name in (TEXT.name, PATH.name)
