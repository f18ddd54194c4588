"""Host names in HTCondor's lists."""

import re
from typing import List

from .statements import items

_ENDPOINT = re.compile(r"<?(\[[^\]]*\]|[^:?>]*)")


def collector_names(value: str) -> List[str]:
    """The hosts of COLLECTOR_HOST, without ports and socket names."""
    matches = (_ENDPOINT.match(each) for each in items(value))
    return [match.group(1).lower() for match in matches if match]


def is_host_name(text: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]{0,252}", text, re.ASCII))
