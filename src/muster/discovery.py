"""Find the parts that each system adds, so that a new system is new files and no list to edit."""

import importlib
import pkgutil
from collections.abc import Iterator


def members(package: str) -> Iterator[object]:
    """Every top-level object of every module below a package, in a fixed order."""
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, package + "."):
        yield from list(vars(importlib.import_module(module.name)).values())
