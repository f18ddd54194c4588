"""Find whether another of Muster's roles comes straight after this one in a play, under the same conditions."""

from collections.abc import Iterable, Iterator
from itertools import dropwhile
from pathlib import Path
from typing import Any

from ansible.playbook.block import Block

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


def next_beginning(task: Any, variables: dict[str, Any]) -> Any:
    """The first task of that role, if it is sure to run and would see what `task` sees. Otherwise None.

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
    is_alike = all(getattr(own, each) == getattr(following, each) for each in _KEYWORDS)
    return following if is_alike and _variables_of(own) == _variables_of(following) else None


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


def _variables_of(task: Any) -> tuple[dict[str, Any], set[Path]]:
    """Its variables, unevaluated, and the directories that its roles are in, which decide the templates."""
    found = task.get_variable_manager().get_vars(play=task.get_play(), task=task)
    paths = [found["role_path"], *found.get("ansible_parent_role_paths", ())]
    return {name: each for name, each in found.items() if name not in _PER_ROLE}, {Path(each).parent for each in paths}
