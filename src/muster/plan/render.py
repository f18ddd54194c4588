"""Render a repair's new lines with its role's templates, or with the site's."""

import os
import re
from collections.abc import Container, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from muster.failure import MusterError
from muster.formats.secrets.digests import MARK, without
from muster.formats.secrets.masking import mask_text, stars
from muster.formats.secrets.syntax import syntax_of
from muster.model.host import Host
from muster.plan.filters import WithAnsibles
from muster.plan.share import share_directory
from muster.rules.fixes import Edit, Text
from muster.rules.managed import OWN_HEADER
from muster.variables.for_templates import LOOKUPS
from muster.variables.general import TEMPLATE_DIR
from muster.variables.schema import declared


def render(
    host: Host, role: str, edit: Edit, templates: Path | None = None, delivered: Container[str] = ()
) -> list[str]:
    """An edit's new lines, without their endings. `templates` is the directory of roles, where a site has a copy."""
    environment = _environment(host.variable(TEMPLATE_DIR), role, templates)
    return [line for text in edit.texts for line in _render(environment, host, role, text, edit.path, delivered)]


@cache
def words_in(site: str | None, templates: Path | None) -> frozenset[str]:
    """Every word of every template. No variable of another name can be used, so no other is evaluated."""
    roles = [each.name for each in (share_directory() / "roles").iterdir()]
    files = (path for role in roles for each in _directories(site, role, templates) for path in each.rglob("*"))
    texts = (path.read_text("utf-8", "replace") for path in files if path.is_file() and os.access(path, os.R_OK))
    return frozenset(word for text in texts for word in re.findall(r"\w+", text))


def _directories(site: str | None, role: str, templates: Path | None) -> list[Path]:
    own = (templates or share_directory() / "roles") / role / "templates"
    return [Path(site, role), own] if site else [own]


@cache
def _environment(site: str | None, role: str, templates: Path | None) -> jinja2.Environment:
    if site and not Path(site).is_dir():
        raise MusterError(f"{TEMPLATE_DIR.name} is {site}, which is not a directory")
    loader = jinja2.FileSystemLoader(_directories(site, role, templates), encoding="utf-8-sig")
    environment = SandboxedEnvironment(loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters = WithAnsibles("filter", environment.filters)
    environment.tests = WithAnsibles("test", environment.tests)
    environment.globals |= LOOKUPS | {"ansible_managed": OWN_HEADER}
    return environment


def _render(
    environment: jinja2.Environment, host: Host, role: str, text: Text, path: str, delivered: Container[str]
) -> list[str]:
    """Render one template. Text from nodes goes in as values, and is never itself rendered."""
    name, record = f"{text.template}.j2", host.record
    try:
        result = environment.get_template(name).render(record.site_variables | record.as_variables() | text.values)
    except Exception as error:  # A site's template can raise anything.
        raise MusterError(f"the template {role}/{name} failed: {error}") from None
    # A finding whose own values hold a secret has a manual fix. A site's template can still take one from a variable.
    if MARK in without(result, delivered):
        raise MusterError(f"the template {role}/{name} would write a secret's digest: set that value by hand")
    masked = mask_text(result, stars, syntax_of(path))
    if masked != result and any(each in result and each not in masked for each in _texts_in(record.site_variables)):
        raise MusterError(f"the template {role}/{name} would write a variable as a secret, and plans hold none")
    return result.rstrip("\n").split("\n") if result.strip() else []


def _texts_in(value: Any) -> Iterator[str]:
    """Muster's own variables are left out: they were masked by their daemon's grammar."""
    if isinstance(value, dict):
        yield from _texts_in([each for name, each in value.items() if name not in declared()])
    elif isinstance(value, list):
        for each in value:
            yield from _texts_in(each)
    elif isinstance(value, str | int):
        yield f"{value}"
