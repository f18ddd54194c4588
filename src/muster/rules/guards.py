"""Reasons to hold back a repair that its rule would make."""

import re
from dataclasses import replace

from muster.formats import lines
from muster.model.host import Host
from muster.rules.findings import Finding
from muster.rules.fixes import FixClass
from muster.state.history import MEMORY_DAYS, REPAIRED, UNDONE

_MOST_ATTEMPTS = 2
_HEADER_LINES = 15
_TOOLS = "ansible|authconfig|authselect|bright|cfengine|chef|cloud-init|cmd|confluent|puppet|salt|warewulf|xcat"
_BY_TOOL = re.compile(
    rf"\b(?:(?:managed|generated|maintained|controlled|created|provisioned)\b.{{0,40}}?\b(?:by|via|with|from) (?:\w+ )?"
    rf"({_TOOLS})(?:stack)?|({_TOOLS})[ _-](?:managed|generated|controlled)|(manage_etc_hosts))\b",
    re.IGNORECASE,
)
_HANDS_OFF = re.compile(
    r"\b(?:do not|don't|never) (?:edit|modify|change)(?: this file| manually| by hand|\W*$)"
    r"|\bwill be (?:overwritten|lost|replaced|reverted)\b",
    re.IGNORECASE,
)


def guarded(finding: Finding, host: Host, cause: str) -> Finding:
    if finding.fix.kind is FixClass.MANUAL:
        return finding
    ends = host.facts.get("repairs", {}).get(cause, {})
    reasons = [
        f"{path} says that {manager} manages it: mend it there, or the repair will not last."
        for path in dict.fromkeys(change.path for change in finding.fix.changes)
        if (manager := host.peek(path, _manager))
    ]
    setbacks = {
        REPAIRED: f"Muster has repaired this twice in {MEMORY_DAYS} days, and something has undone it each time, such "
        "as another configuration manager or the node's image. It is left alone: mend it at its source.",
        UNDONE: f"This repair has failed twice in {MEMORY_DAYS} days, and is left alone: `muster history` says why.",
    }
    repeated = [reason for end, reason in setbacks.items() if ends.get(end, 0) >= _MOST_ATTEMPTS]
    if not reasons and not repeated:
        return finding
    fix = replace(finding.fix, kind=FixClass.REVIEW, needs_id=bool(repeated))
    return replace(finding, message=" ".join([finding.message, *reasons, *repeated]), fix=fix)


def _manager(data: bytes) -> str | None:
    """The tool that the file's first comments say it comes from."""
    head = lines.split(data[:4096])[:_HEADER_LINES]
    comments = [line.text for line in head if line.text.lstrip(lines.BLANKS + lines.BYTE_ORDER_MARK)[:1] in ("#", ";")]
    for comment in comments:
        if (match := _BY_TOOL.search(comment)) and not re.search(
            r"(?i)\b(not|no longer)\W*$", comment[: match.start()]
        ):
            name = match[match.lastindex or 0].lower()
            return {"cmd": "Bright", "manage_etc_hosts": "cloud-init"}.get(name, name)
    return "another tool" if any(_HANDS_OFF.search(comment) for comment in comments) else None
