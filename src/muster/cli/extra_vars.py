"""Parse -e in the forms that ansible-playbook takes, so that one command line serves for a tree and an inventory."""

import contextlib
import re
from collections.abc import Iterable
from pathlib import Path

from muster import yaml_text
from muster.failure import MusterError


def parse(arguments: Iterable[str], *, with_types: bool = False) -> dict[str, object]:
    variables: dict[str, object] = {}
    for each in arguments:
        variables |= _from_yaml(each, with_types) if each.startswith(("@", "{")) else _from_pairs(each)
    return variables


def _from_yaml(argument: str, with_types: bool) -> dict[str, object]:
    text = Path(argument[1:]).read_bytes() if argument.startswith("@") else argument
    document = yaml_text.load(text, f"-e {argument}")
    if with_types:
        document = yaml_text.with_types(text, document)
    if not isinstance(document, dict):
        raise MusterError(f"-e {argument} must be a mapping from variable to value")
    return document


def _from_pairs(argument: str) -> dict[str, object]:
    if not re.match(r"\s*\w+=", argument):
        raise MusterError(f"-e takes NAME=VALUE, @FILE or a YAML mapping, and not {argument}")
    from ansible.errors import AnsibleError  # Ansible is slow to import, and most runs on a tree need none of it.
    from ansible.parsing.splitter import parse_kv

    with contextlib.suppress(AnsibleError, UnicodeError):
        pairs: dict[str, object] = parse_kv(argument)
        if "_raw_params" not in pairs:
            return pairs
    # Ansible would stop at a lone apostrophe, or drop the words after a space. One unquoted value is taken whole.
    name, _, value = argument.strip().partition("=")
    if re.search(r"""^["']|\s\w+=""", value):
        raise MusterError(f'-e {name}=... has an open quote or a stray word: write NAME="a value with spaces"')
    return {name: value}
