"""Take the secrets out of an Open OnDemand cluster file, on a node that may have no YAML parser."""

import re
from typing import Callable

from . import lines

_NAME = r"(?:pass|pwd|secret|token|credential|key|jwt|bearer|authorization)[\w.-]{0,60}"
_ENTRY = re.compile(r"""([\s#-]*)["']?[\w.-]{0,60}?""" + _NAME + r"""["']?\s*:(?=\s|\Z)""", re.IGNORECASE)
_VALUE = r"""(?:"(?P<a>(?:[^"\\]|\\.)+)|'(?P<b>[^']+)|(?P<c>[^\s"'{\[,}\]][^\s"',}\]]*(?:[,}\]]+[^\s"',}\]]+)*))"""
_INLINE = re.compile(
    r"(?:" + _NAME + r"""\\?["']?(?:\s*=>?\s*|:\s*)\\?|(?:--\w{0,20}(?:pass|token|secret)\w{0,20}|bearer)\s+)"""
    r"(?!bearer\s)" + _VALUE + r"|://[^\s/:@]*:(?P<d>[^\s/]+)(?=@)",
    re.IGNORECASE,
)
_BLOCK_START = re.compile(r"(?:&\S+\s*)?(?:[|>][-+0-9]*)?\Z")


def redact(data: bytes, hide: Callable[[bytes], str]) -> bytes:
    """Every line stays in place, and valid YAML stays valid."""

    def hidden(text: str) -> str:
        return hide(lines.encode(text))

    def hidden_inline(match: "re.Match[str]") -> str:
        start = match.start(match.lastgroup or 0)
        return match.string[match.start() : start] + hidden(match.string[start : match.end()])

    kept = []
    depth = None  # Of the secret entry whose value may go on in deeper lines.
    for line in lines.split(data):
        text = line.text
        content = text.lstrip(" \t#")
        indent = len(text) - len(content)
        entry = _ENTRY.match(text)
        if depth is not None and content and (indent > depth or (indent == depth and content.startswith("- "))):
            text = text[:indent] + ("- " if indent == depth else "") + hidden(content)
        elif entry:
            depth, value = entry.end(1), text[entry.end() :].strip()
            if not _BLOCK_START.match(value):
                text = text[: entry.end()] + " " + hidden(value) + ("," if value.endswith(",") else "")
        elif content:
            depth, text = None, _INLINE.sub(hidden_inline, text)
        kept.append(line._replace(text=text))
    return lines.render(kept)
