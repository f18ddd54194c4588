"""Parse the command line, and turn every failure into one line and an exit code."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence

from muster import __version__
from muster.cli import check, explain, fix, show, sources
from muster.cli.status import COULD_NOT_RUN
from muster.failure import MusterError
from muster.model.cluster import system_types
from muster.report.terminal import printable

_EPILOG = """\
SOURCE is a tree or a snapshot. With -i, Muster reads an inventory's hosts through Ansible, and with
neither, those of Ansible's default inventory.

exit codes: 0 no errors; 1 errors found; 2 could not run; 3 no errors, but a host or file was not read"""


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="muster",
        description="Find the line on the node that breaks a cluster's jobs, and repair it.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=f"muster {__version__}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: Callable[[argparse.Namespace], int], purpose: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        added.set_defaults(run=run)
        if name != "explain":
            sources.add_arguments(added)
        if name in ("check", "show"):
            added.add_argument("--format", choices=("text", "json"), default="text")
        return added

    added = command("check", check.check, "report what is wrong, and change nothing")
    added.add_argument("--job", metavar="SCRIPT", help="also follow this job script's output on every MOM")
    added = command("fix", fix.fix, "show the repairs as diffs or, with --apply, make them")
    added.add_argument("--apply", action="store_true", help="write the changes, with backups")
    added.add_argument(
        "--approve", action="append", default=[], metavar="RULE|ID|all", help="also make these repairs of class review"
    )
    added = command("show", show.show, "print one host's effective settings, each with its file and line")
    added.add_argument("--host", required=True)
    added.add_argument("system", choices=[each.name for each in system_types()])
    added = command("collect", check.collect, "save a snapshot, to judge later or elsewhere")
    added.add_argument("--output", required=True, metavar="SNAPSHOT")
    added = command("explain", explain.explain, "describe a rule, or list the rules that cause a symptom")
    added.add_argument("topic", nargs="*", metavar="RULE|TEXT", help="with none, list every rule")
    return top


def _parse(arguments: list[str]) -> argparse.Namespace:
    """A command's options may stand between its positional arguments, which argparse's subcommands don't allow."""
    top = parser()
    commands = next(action for action in top._actions if isinstance(action, argparse._SubParsersAction))
    if arguments and arguments[0] in commands.choices:
        parsed: argparse.Namespace = commands.choices[arguments[0]].parse_intermixed_args(arguments[1:])
        return parsed
    return top.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = _parse(list(sys.argv[1:] if arguments is None else arguments))
        status: int = options.run(options)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return COULD_NOT_RUN
    except KeyboardInterrupt:
        message = "interrupted"
    except MusterError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except Exception as error:
        if os.environ.get("MUSTER_DEBUG"):
            raise
        message = f"a fault in Muster itself: {error!r}. Please report it, with what MUSTER_DEBUG=1 prints"
    print(f"muster: {printable(message)}", file=sys.stderr)
    return COULD_NOT_RUN
