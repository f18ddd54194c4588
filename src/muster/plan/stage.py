"""Render one role's repairs with its templates, or with the site's."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from muster.failure import MusterError
from muster.plan.choose import HostPlan, Repair
from muster.plan.share import share_directory
from muster.rules.fixes import Edit, Text
from muster.variables.general import TEMPLATE_DIR


@dataclass(frozen=True)
class Staged:
    repair: Repair
    rendered: list[tuple[Edit, list[str]]]  # Each edit, and its lines without their ends.


def stage(plan: HostPlan, role: str, templates: Path | None = None) -> list[Staged]:
    directories = [templates or share_directory() / "roles" / role / "templates"]
    if site := plan.variables.get(TEMPLATE_DIR.name):
        if not Path(site).is_dir():
            raise MusterError(f"{TEMPLATE_DIR.name} is {site}, which is not a directory")
        directories.insert(0, Path(site) / role)
    environment = _environment(tuple(directories))

    def lines_of(edit: Edit) -> list[str]:
        return [line for text in edit.texts for line in _render(environment, plan, role, text)]

    return [
        Staged(repair, [(each, lines_of(each)) for each in repair.fix.changes if isinstance(each, Edit)])
        for repair in plan.repairs
        if repair.fix.role == role
    ]


def stage_all(plan: HostPlan) -> list[Staged]:
    return [each for role in dict.fromkeys(repair.fix.role for repair in plan.repairs) for each in stage(plan, role)]


@cache
def _environment(directories: tuple[Path, ...]) -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(directories, encoding="utf-8-sig")
    return SandboxedEnvironment(loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True)


def _render(environment: jinja2.Environment, plan: HostPlan, role: str, text: Text) -> list[str]:
    """Text from nodes goes in as values, and is never itself rendered."""
    name = f"{text.template}.j2"
    try:
        result = environment.get_template(name).render(plan.variables, inventory_hostname=plan.host, **text.values)
    except Exception as error:  # A site's template can raise anything.
        raise MusterError(f"the template {role}/{name} failed: {error}") from None
    return result.rstrip("\n").split("\n") if result.strip() else []
