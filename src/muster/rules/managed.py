"""Find the comments that say that another tool manages a file, or a part of it."""

import codecs
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from muster.formats import lines

OWN_HEADER = "Ansible managed (Muster)"  # A template's `ansible_managed`. No other tool will undo a repair there.
_HEADER_LINES, _LONGEST_COMMENT = 15, 500
_NAMES = {"cmd": "bright", "manage_etc_hosts": "cloud-init"}
_TOOLS = "ansible|authconfig|authselect|bright|cfengine|chef|cloud-init|cmd|confluent|puppet|salt|warewulf|xcat"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_TOOL = _pattern(rf"\b({_TOOLS})\b")
_BY_TOOL = _pattern(
    r"\b(?:(?:managed|(?:auto)?generated|maintained|controlled|created|provisioned)\b[^.]{0,50}?\b(?:by|via|with|from) "
    rf"(?:\w+ )?({_TOOLS})(?:stack)?|({_TOOLS})[ _-](?:managed|generated|controlled)|(manage_etc_hosts)\W+as true)\b"
)
_DENIAL = _pattern(r"(?:\bnot|n't|\bno longer|\bnever|\bformerly|\bpreviously|\bused to be)\W*$")
_DO_NOT_EDIT = _pattern(
    r"\b(?:do not|don't|never) (?:edit|modify|change)(?: this file| manually| by hand|\W*$)"
    r"|\b(?:changes?|edits?|modifications?|file|it|they)\b[^.]{0,50}\bwill be (?:overwritten|lost|reverted|destroyed)\b"
)
_MARKER = _pattern(rf"^\W*(?:(begin|start)|end)\b.*\b(?:managed|(?:auto)?generated|{_TOOLS})\b")
_FROM_HERE = _pattern(r"(?=.*\b(?:below|after) this line\b).*\b(?:(?:do not|don't) (?:edit|modify)|overwritten)\b")
_OF_A_PART = _pattern(r"\bthis (?:section|block)\b")


@dataclass(frozen=True)
class Claim:
    """The lines that a tool rewrites."""

    tool: str
    first: int = 0  # The line of its marker. 0 for the whole file.
    last: float = math.inf


def claims(data: bytes) -> list[Claim]:
    comments = {number: text for number, text in sorted(_comments(data)) if OWN_HEADER not in text}
    parts = list(_claims_on_parts(comments))
    header = {
        number: text
        for number, text in comments.items()
        if number <= _HEADER_LINES
        and not _OF_A_PART.search(text)
        and not any(part.first <= number <= part.last for part in parts)
    }
    return [*_claims_on_whole_file(header), *parts]


def _comments(data: bytes) -> Iterator[tuple[int, str]]:
    for mark in (b"#", b";"):  # Searching for one byte is quick, and an /etc/hosts can be long.
        number, end = 1, 0
        while (found := data.find(mark, end)) >= 0:
            number += data.count(b"\n", end, found)
            start, end = data.rfind(b"\n", 0, found) + 1, data.find(b"\n", found)
            if end < 0:
                end = len(data)
            if not data[start:found].removeprefix(codecs.BOM_UTF8).strip():
                yield number, lines.decode(data[found + 1 : min(end, found + _LONGEST_COMMENT)]).strip()


def _claims_on_whole_file(header: dict[int, str]) -> list[Claim]:
    text = " ".join(header.values())  # A sentence may run over lines.
    for match in _BY_TOOL.finditer(text):
        if not _DENIAL.search(text[: match.start()]):
            return [Claim(_name(match))]
    return [Claim(_name(_TOOL.search(text)))] if any(map(_DO_NOT_EDIT.search, header.values())) else []


def _claims_on_parts(comments: dict[int, str]) -> Iterator[Claim]:
    def tool_near(number: int) -> str:
        return _name(_TOOL.search(" ".join(comments.get(number + step, "") for step in (0, -1, 1))))

    begun = None
    for number, text in comments.items():
        if _FROM_HERE.match(text):
            yield Claim(tool_near(number), number)
            return
        marker = _MARKER.match(text)
        if marker and marker[1]:
            begun = number
        elif marker and begun:
            yield Claim(tool_near(begun), begun, number)
            begun = None


def _name(match: re.Match[str] | None) -> str:
    name = match[match.lastindex or 0].lower() if match else "another tool"
    return _NAMES.get(name, name)
