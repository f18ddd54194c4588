"""Each system's effective settings. A module here has the system's name, and knows what its settings mean."""

import importlib
import importlib.util
from collections.abc import Iterator
from functools import cache
from types import ModuleType
from typing import Any

from muster.compare.pair import Difference, Pair, Side, Value
from muster.model.torque.meaning import without_self


def differences(pair: Pair) -> Iterator[Difference]:
    for system in pair.one.cluster.systems:
        module = _module(system.name)
        yield from module.differences(pair) if module else _as_shown(pair, system.name)


@cache
def _module(name: str) -> ModuleType | None:
    name = f"{__name__}.{name}"
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


def _as_shown(pair: Pair, name: str) -> Iterator[Difference]:
    """For a system that has no module here: what `muster show` prints, but for the host's own name and address."""

    def tabulate(side: Side) -> dict[str, Value]:
        system = next(each for each in side.cluster.systems if each.name == name)
        return {key: _value(side, each) for key, each in system.settings(side.host)["settings"].items()}

    for each in pair.tables(name, tabulate):
        if pair.has_read(*{value.path for value in (each.one, each.other) if value.path}):
            yield each


def _value(side: Side, setting: dict[str, Any]) -> Value:
    value = setting["value"]
    text = "; ".join(value) if isinstance(value, list) else str(value)
    meaning = without_self(side.host, " ".join(text.split()))
    doubt = setting.get("unknown", "its value is not known") if value is None else None
    return Value(text, meaning, setting["path"], setting["line"], doubt)
