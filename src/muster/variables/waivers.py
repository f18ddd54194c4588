"""Findings that a site has accepted for a time."""

import datetime
from collections.abc import Mapping
from typing import Any

from muster.variables.schema import Variable, text

VERSION = 1
_REQUIRED, _OPTIONAL = {"rule", "reason", "expires"}, {"hosts", "version"}


def _waiver(given: object) -> dict[str, Any]:
    if isinstance(given, Mapping) and str(given.get("version", VERSION)) != str(VERSION):
        raise ValueError(f"of version {VERSION}, which is all that this Muster reads: upgrade it")
    if not isinstance(given, Mapping) or not _REQUIRED <= given.keys() <= _REQUIRED | _OPTIONAL:
        raise ValueError("a list of mappings, each with rule, reason, expires and, if it is for some, hosts")
    try:
        expires = datetime.date.fromisoformat(str(given["expires"]))
    except ValueError:
        raise ValueError("a list of waivers whose `expires` is a date such as 2030-01-31") from None
    if not isinstance(given["reason"], str) or not given["reason"].strip():
        raise ValueError("a list of waivers that each give a reason")
    hosts = given.get("hosts", "all")
    if not hosts:
        raise ValueError("a list of waivers whose `hosts`, if it is there, names some")
    return {
        "rule": text(given["rule"]),
        "hosts": [text(each) for each in (hosts if isinstance(hosts, list | tuple) else [hosts])],
        "reason": " ".join(given["reason"].split()),
        "expires": expires.isoformat(),
    }


def _waivers(value: object) -> list[dict[str, Any]]:
    return [_waiver(each) for each in (value if isinstance(value, list | tuple) else [value])]


WAIVERS = Variable("muster_waivers", _waivers)
