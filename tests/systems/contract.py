"""How a system takes part in test_what_is_right.py: its `disagreements.py` lists these in DISAGREEMENTS."""

from collections.abc import Callable
from typing import NamedTuple


class Disagreement(NamedTuple):
    """One value that hosts should share. The tests number its values 0 and 1, and neither is a fault in itself."""

    rule: str
    make_site: Callable  # From a directory, a healthy Site.
    peers: str  # Every host that has a vote: at least five, separated by spaces.
    give: Callable  # Takes the site, one host and a value's number.
    declaration: Callable | None = None  # From a value's number, the variables that declare it.
    obeyed: str | None = None  # The first of the peers, if the system itself obeys it.
    declared_rule: str | None = None  # The rule that reports a departure from the declaration, if that is another.
