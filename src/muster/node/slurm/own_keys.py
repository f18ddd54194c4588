"""The keys of auth/slurm, which leave the node only as keyed digests."""

import base64
import json
from typing import Any, Dict, Sequence

from ...formats.slurm import needs
from ..survey import Json, Survey

_SHORTEST = 16  # Bytes.


class _Refused(Exception):
    """Why Slurm exits at a key set. It never quotes the file."""


def record(survey: Survey, directories: Sequence[str]) -> None:
    """A configless node has its keys where its build would look for slurm.conf, and not in its cache."""
    for directory in directories:
        found = [path for path in needs.own_keys(directory) if survey.root.exists(path)]
        for path in found:
            survey.read_secret(path)
            if path.endswith(".jwks"):
                _record_key_set(survey, survey.root.read_or_nothing(path))
        if found:
            survey.facts["slurm"]["own_key_directory"] = directory
            return


def _record_key_set(survey: Survey, data: bytes) -> None:
    try:
        survey.facts["slurm"]["key_set"] = _describe(survey, json.loads(data.decode()))
    except _Refused as error:
        survey.facts["slurm"]["key_set"] = {"fault": str(error)}
    except (ValueError, RecursionError):
        return  # Slurm's parsers of JSON and base64 take more than Python's, so the file is compared by its bytes.


def _describe(survey: Survey, document: Any) -> Json:
    keys = document.get("keys") if isinstance(document, dict) else None
    if not keys or not isinstance(keys, list):
        raise _Refused("it has no list of keys")
    digests: Dict[str, str] = {}
    for key in keys:
        secret = _secret_of(key)
        if key["kid"] in digests:
            raise _Refused("two keys have the same kid")
        digests[key["kid"]] = survey.hide(secret)
    marked = [key for key in keys if str(key.get("use")).lower() == "default"]
    if len(marked) > 1:
        raise _Refused("two keys are the default")
    default = (marked or keys)[0]
    expires = str(default.get("exp"))
    return {"digests": digests, "default": default["kid"], "expires": int(expires) if expires.isdecimal() else None}


def _secret_of(key: Any) -> bytes:
    for name in ("kid", "kty", "alg", "k"):
        if not isinstance(key, dict) or not isinstance(key.get(name), str):
            raise _Refused("a key has no " + name)
    if key["kty"].lower() != "oct" or key["alg"].upper() != "HS256":
        raise _Refused("a key's kty is not oct, or its alg is not HS256")
    secret = base64.urlsafe_b64decode(key["k"] + "==")
    if len(secret) < _SHORTEST:
        raise _Refused("a key is shorter than {} bytes".format(_SHORTEST))
    return secret
