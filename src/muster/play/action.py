"""What Muster's action plugins share."""

import re
import shlex
from functools import cached_property
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from muster.failure import MusterError
from muster.node.survey import Json
from muster.play import run_directory, script
from muster.play.gathering import Scope
from muster.play.run_directory import RunDirectory
from muster.report.terminal import printable
from muster.snapshot.digest_key import own_key
from muster.state import directory as state_directory
from muster.variables import schema
from muster.variables.general import DIGEST_KEY, STATE_DIR

# Ansible imports a plugin once, and then forks for each host.
script.sources()
schema.declared()


class MusterAction(ActionBase):
    _supports_check_mode = True
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Json:
        super().run(tmp, task_vars)
        self.variables: dict[str, Any] = task_vars or {}
        self.host_name = f"{self.variables['inventory_hostname']}"
        given = self.variables.get(run_directory.VARIABLE)
        self.directory = RunDirectory(Path(given) if given else Path(constants.DEFAULT_LOCAL_TMP, "muster"))
        try:
            return {"changed": False} | self.act()
        except MusterError as error:
            self.directory.put("error", "", str(error))
            return {"failed": True, "msg": printable(str(error))}

    def act(self) -> Json:
        raise NotImplementedError

    def value_of(self, name: str) -> Any:
        try:
            return self._templar.template(self.variables.get(name))
        except AnsibleError as error:
            raise MusterError(f"{name} can't be evaluated: {error}") from None

    def muster_variables(self, *, for_run: bool = False) -> dict[str, Any]:
        values = {name: self.value_of(name) for name in schema.select(self.variables, for_run=for_run)}
        return schema.checked(values, for_run=for_run)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The variables that steer the run."""
        return self.muster_variables(for_run=True)

    @cached_property
    def key(self) -> str:
        return self.settings.get(DIGEST_KEY.name) or own_key()

    @cached_property
    def state(self) -> Path:
        sources = [f"{each}" for each in self.variables.get("ansible_inventory_sources") or []]
        declared = schema.checked({STATE_DIR.name: self.value_of(STATE_DIR.name)}, for_run=True)
        return state_directory.of_inventory(sources, declared.get(STATE_DIR.name))

    def root_of(self, given: str | None, inventory_dir: str | None) -> str | None:
        return str(Path(inventory_dir or "", Path(given).expanduser()).absolute()) if given else None

    def note_scope(self) -> Scope:
        """The inventory's groups and the play's hosts, which the command needs too."""
        groups = {f"{group}": [f"{name}" for name in names] for group, names in self.variables["groups"].items()}
        scope = Scope(groups, [f"{name}" for name in self.variables["ansible_play_hosts_all"]], self.state)
        self.directory.put("scope", "", scope)
        return scope

    def ask_node(self, request: Json) -> Json:
        """Run one request on the host. Where that fails, the answer is {"failure": why}."""
        given = self.value_of("ansible_python_interpreter")
        interpreter = f"{given}" if given and not f"{given}".startswith("auto") else None
        try:
            result = self._run_script(script.command(interpreter), script.build(request))
        except AnsibleError as error:
            return {"failure": f"unreachable: {_last_words(str(error))}"}
        if (answer := script.answer_in(result["stdout"])) is not None:
            return answer
        if script.NO_PYTHON in result["stdout"]:
            return {"failure": f"it has no Python at {interpreter}" if interpreter else "it has no Python 3"}
        return {"failure": f"Muster could not run there: {_last_words(result['stderr'] or result['stdout'])}"}

    def _run_script(self, command: str, source: bytes) -> Json:
        """Piped, which is quick and writes nothing, unless becoming root needs a terminal."""
        become = self._connection.become
        if not (become and become.require_tty):
            try:
                result = self._shell(f"sh -c {shlex.quote(command)}", in_data=source)
                if not (become and result["rc"] and _wants_terminal(result["stderr"] + result["stdout"])):
                    return result
            except AnsibleError as error:
                if not (become and _wants_terminal(str(error))):
                    raise
        # A terminal can't carry the script, so it waits in memory-backed storage, and is gone before it runs.
        store = 'umask 077; f=$(mktemp /dev/shm/muster.XXXXXX || mktemp) && cat >"$f" && echo "stored:$f"'
        result = self._shell(store, sudoable=False, in_data=source)
        if not (match := re.search(r"^stored:(\S+)", result["stdout"], re.MULTILINE)):
            return result
        path, is_removed = shlex.quote(match[1]), False
        try:
            result = self._shell(f"sh -c {shlex.quote(f'exec <{path}; rm -f {path}; {command}')}")
            is_removed = not result["rc"]
            return result
        finally:
            if not is_removed:
                self._shell(f"rm -f {path}", sudoable=False)

    def _shell(self, command: str, **options: Any) -> Json:
        result: Json = self._low_level_execute_command(command, **options)
        return result


def _wants_terminal(output: str) -> bool:
    return re.search(r"\b(tty|terminal)\b", output) is not None


def _last_words(output: str) -> str:
    """The line that names the cause, without what differs from host to host, so that like failures are grouped."""
    said = [line for line in output.splitlines() if line.strip() and not re.match(r"(Shared c|C)onnection to", line)]
    last = (said or output.splitlines() or ["no output"])[-1].strip()
    return re.sub(r"^.*connect to host \S+ port \d+: ", "ssh: ", last)[:300]
