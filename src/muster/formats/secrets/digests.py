"""How a secret's keyed digest is written in a file's masked text."""

import re
from typing import Container

MARK = "muster-secret:"
# The secret's length in bytes follows the digest only where a daemon limits the length of a line.
PATTERN = re.compile(MARK + "([0-9a-f]{8}):[0-9a-f]{32}(?:~([0-9]{1,9})~)?")
STARS = "********"


def with_length(digest: str, secret: bytes) -> str:
    return "{}~{}~".format(digest, len(secret))


def without(text: str, digests: Container[str]) -> str:
    return PATTERN.sub(lambda match: "" if match.group() in digests else match.group(), text)
