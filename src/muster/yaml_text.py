"""Load YAML with every scalar as text, so that 2.10 is no float and 0644 no number."""

from collections.abc import Iterable

import yaml

from muster.failure import MusterError

_LIBYAML = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MOST_REPEATED = 100_000  # Values that aliases may add to a document.


def load(data: bytes | str, where: str, *, with_libyaml: bool = False) -> object:
    """PyYAML decodes bytes itself. libyaml is much faster, and refuses the surrogate escapes that JSON may hold."""
    try:
        loader = _LIBYAML if with_libyaml else yaml.BaseLoader
        may_have_aliases = b"*" in data if isinstance(data, bytes) else "*" in data
        if may_have_aliases:
            _check_aliases(yaml.parse(data, loader), where)
        return yaml.load(data, loader)
    except yaml.YAMLError as error:
        raise MusterError(f"{where} is not valid YAML: {_describe(error)}") from None


def _check_aliases(events: Iterable[yaml.Event], where: str) -> None:
    """Count the values that aliases stand for, without expanding them: each level of nesting multiplies them."""
    sizes: dict[str | None, int] = {}  # By anchor.
    enclosing: list[tuple[str | None, int]] = []  # Each open collection's anchor, and the total at its start.
    total = repeated = 0
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            enclosing.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = enclosing.pop()
            sizes[anchor] = total - start
        elif isinstance(event, yaml.ScalarEvent):
            total += 1
        elif isinstance(event, yaml.AliasEvent):
            size = sizes.get(event.anchor, 1)
            total += size
            repeated += size
            if repeated > _MOST_REPEATED:
                raise MusterError(f"{where} has YAML aliases that expand to more than {_MOST_REPEATED:,} values")


def _describe(error: yaml.YAMLError) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 1}: {error.problem}"
    return " ".join(str(error).split())


class _TypedLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Reads Ansible's `!vault` and `!unsafe` as the text that they mark."""


_TypedLoader.add_multi_constructor("!", lambda loader, tag, node: loader.construct_scalar(node))


def with_types(data: bytes | str, as_text: object) -> object:
    """What `load` has read `as_text`, with its numbers and booleans. If PyYAML refuses a type, it stays text."""
    try:
        return yaml.load(data, _TypedLoader)
    except (yaml.YAMLError, ValueError):
        return as_text
