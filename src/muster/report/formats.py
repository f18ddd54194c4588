"""The formats that a verdict can be written in."""

import importlib
import os

from muster.failure import MusterError, suggestion
from muster.rules.engine import Verdict

NAMES = ("text", "json", "html", "sarif", "junit")
# The first that fits, so the longer of two comes first.
_SUFFIXES = {
    ".sarif.json": "sarif",
    ".sarif": "sarif",
    ".json": "json",
    ".html": "html",
    ".htm": "html",
    ".xml": "junit",
    ".txt": "text",
    ".log": "text",
}


def render(verdict: Verdict, name: str) -> str:
    """The report, without a last newline. Only the format that is asked for is imported."""
    if name not in NAMES:
        raise MusterError(f"{name} is not one of the formats {', '.join(NAMES)}{suggestion(name, NAMES)}")
    module = importlib.import_module(f"muster.report.{name}_report")
    report: str = module.dumps(module.as_document(verdict)) if name == "json" else module.render(verdict)
    return report


def name_for(path: str | os.PathLike[str], default: str = "json") -> str:
    """The format that a file's suffix stands for."""
    lowered = os.fspath(path).lower()
    return next((name for suffix, name in _SUFFIXES.items() if lowered.endswith(suffix)), default)
