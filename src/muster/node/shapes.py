"""Check stored JSON before anything relies on it."""

from typing import Any

NOTHING = type(None)
NUMBER = (int, float)


def fits(value: Any, shape: Any) -> bool:
    """A shape is a type, a tuple of alternatives, [each item's shape], {str: each value's}, or {key: its shape}."""
    if isinstance(shape, tuple):
        return any(fits(value, each) for each in shape)
    if isinstance(shape, list):
        return isinstance(value, list) and all(fits(each, shape[0]) for each in value)
    if not isinstance(shape, dict):
        return isinstance(value, shape)
    if str in shape:
        return isinstance(value, dict) and all(fits(each, shape[str]) for each in value.values())
    return isinstance(value, dict) and all(key in value and fits(value[key], each) for key, each in shape.items())
