"""Find whether another of Muster's roles comes straight after this one in a play, under the same conditions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import Any

from ansible.playbook.block import Block

from muster.variables.schema import declared

_FIRST_ACTION = "muster_begin"
_KEYWORDS = (
    "when", "check_mode", "diff", "no_log", "ignore_errors", "ignore_unreachable", "any_errors_fatal", "throttle",
    "become", "become_user", "become_method", "become_flags", "become_exe", "timeout", "environment",
    "connection", "remote_user", "port", "delegate_to",
)  # fmt: skip
# Every role has its own of these.
_PER_ROLE = {
    "role_name", "role_path", "role_uuid", "repair_role", "vars", "hostvars", "ansible_search_path",
    "ansible_role_name", "ansible_collection_name", "ansible_parent_role_names", "ansible_parent_role_paths",
}  # fmt: skip


@dataclass(frozen=True)
class Neighbour:
    task_id: str  # Of its first task.
    repairs: bool
    role: str | None  # Whose repairs it makes. None: every role's.
    unseen: set[str]  # The variables of the earlier role's own system that the neighbour has otherwise, or lacks.


def neighbour_of(task: Any, variables: dict[str, Any]) -> Neighbour | None:
    """The role after that of `task`, if it is sure to run and can do the same work.

    A role that is included dynamically is not among the play's tasks, and so has no neighbour.
    """
    play = task.get_play()
    tasks = [
        each
        for each in _in_order(play.compile())
        if each is None or each.evaluate_tags(play.only_tags, play.skip_tags, variables)
    ]
    own, *later = list(dropwhile(lambda each: each is None or each._uuid != task._uuid, tasks)) or [None]
    following = next((each for each in later if not _is_passed_over(each, own)), None)
    if following is None or not _begins_role(following) or _may_be_dropped_as_repeat(following, tasks):
        return None
    if any(getattr(own, each) != getattr(following, each) for each in _KEYWORDS):
        return None
    mine, theirs = variables_of(own), variables_of(following)
    differing = {name for name in {*mine, *theirs} - _PER_ROLE if mine.get(name) != theirs.get(name)}
    unseen = differing & _for_one_system(mine)
    if differing - unseen - _for_one_system(theirs) or _directories(mine) != _directories(theirs):
        return None
    return Neighbour(following._uuid, following.args.get("repairs", True), theirs.get("repair_role"), unseen)


def variables_of(task: Any, host_name: str | None = None) -> dict[str, Any]:
    """What a task sees, unevaluated: on one host, or on all."""
    manager = task.get_variable_manager()
    host = manager._inventory.get_host(host_name) if host_name else None
    found: dict[str, Any] = manager.get_vars(play=task.get_play(), host=host, task=task)
    return found


def _in_order(items: Iterable[Any]) -> Iterator[Any]:
    """Each task, with None wherever the next may not be the one that runs."""
    for item in items:
        if not isinstance(item, Block):
            yield item
        elif item.rescue or item.always:
            yield from _in_order([None, *item.block, None, *item.rescue, None, *item.always, None])
        else:
            yield from _in_order(item.block)


def _is_passed_over(task: Any, own: Any) -> bool:
    """The rest of this role, and what Ansible itself puts between two roles."""
    if task is None:
        return False
    is_ansibles = task.args.get("_raw_params") == "role_complete" or task.action.endswith("validate_argument_spec")
    return is_ansibles or (task._role is own._role and not _begins_role(task))


def _begins_role(task: Any) -> bool:
    return bool(task._role and task.action.rpartition(".")[2] == _FIRST_ACTION)


def _may_be_dropped_as_repeat(task: Any, tasks: list[Any]) -> bool:
    if task._role._metadata.allow_duplicates:
        return False
    earlier = tasks[: tasks.index(task)]
    return any(each and _begins_role(each) and each._role._role_path == task._role._role_path for each in earlier)


def _for_one_system(variables: dict[str, Any]) -> set[str]:
    """The variables that say what this role is to write, and that change no other role's repairs."""
    role = variables.get("repair_role")
    starts = (f"muster_{role}_", *(["muster_torque_usecp"] if role == "torque_mom" else []))
    return {name for name, each in declared().items() if name.startswith(starts) and not each.is_for_run}


def _directories(variables: dict[str, Any]) -> set[Path]:
    """Those that the roles are in, which decide the templates."""
    return {Path(each).parent for each in (variables["role_path"], *variables.get("ansible_parent_role_paths", ()))}
