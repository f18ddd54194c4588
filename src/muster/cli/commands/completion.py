"""Print a script that makes a shell complete Muster's commands, options and rules."""

import argparse

import shtab

from muster.cli.main import command_names, parser
from muster.cli.status import NO_ERRORS
from muster.rules.engine import all_rules

EXAMPLES = """\
muster completion bash >~/.local/share/bash-completion/completions/muster
muster completion zsh >~/.zfunc/_muster"""

_TAKE_RULES = ("approve", "select", "ignore")
_TAKE_PATHS = ("source", "inventory", "output", "job", "rules", "plan", "snapshots", "files", "words")


def add_arguments(own: argparse.ArgumentParser) -> None:
    own.add_argument("shell", choices=("bash", "zsh", "tcsh"))


def run(options: argparse.Namespace) -> int:
    top, commands = parser(command_names())
    for action in (action for command in commands.values() for action in command._actions):
        if action.dest in _TAKE_RULES:
            action.choices = list(all_rules())
        elif action.dest in _TAKE_PATHS:
            vars(action)["complete"] = shtab.FILE
    print(shtab.complete(top, options.shell))
    return NO_ERRORS
