"""Parse the command line, and turn every failure into one line and an exit code."""

import argparse
import gc
import importlib
import io
import os
import pkgutil
import sys
import textwrap
from collections.abc import Sequence

from muster import __version__
from muster.cli import commands
from muster.cli.status import COULD_NOT_RUN
from muster.failure import MusterError, describe, suggestion
from muster.report.terminal import printable

_EPILOG = """\
SOURCE is a tree or a snapshot. With -i, Muster reads an inventory's hosts through Ansible, and with
neither, those of Ansible's default inventory.

exit codes: 0 no errors; 1 errors found; 2 could not run; 3 no errors, but a host or file was not read"""


def command_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(commands.__path__)]


def parser(names: Sequence[str]) -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """With these commands alone, since each imports what it needs."""
    style = argparse.RawDescriptionHelpFormatter
    description = "Find the line on the node that breaks a cluster's jobs, and repair it."
    top = argparse.ArgumentParser(prog="muster", description=description, epilog=_EPILOG, formatter_class=style)
    top.add_argument("--version", action="version", version=f"muster {__version__}")
    added = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        purpose, examples = (module.__doc__ or "").splitlines()[0], textwrap.indent(module.EXAMPLES, "  ")
        own = added.add_parser(
            name,
            help=purpose[0].lower() + purpose[1:-1],
            description=module.__doc__,
            epilog=f"examples:\n{examples}",
            formatter_class=style,
            allow_abbrev=False,
        )
        own.set_defaults(run=module.run)
        module.add_arguments(own)
    return top, added.choices


def _parse(arguments: list[str]) -> argparse.Namespace:
    """A command's options may stand between its positional arguments, which argparse's subcommands don't allow."""
    names = command_names()
    if not arguments or arguments[0].startswith("-"):
        return parser(names)[0].parse_args(arguments)
    if arguments[0] not in names:
        raise MusterError(f"there is no command {arguments[0]}{suggestion(arguments[0], names)}")
    return parser(arguments[:1])[1][arguments[0]].parse_intermixed_args(arguments[1:])


def entry() -> None:
    """The installed command. Nearly all that it builds lives until it ends, so looking for garbage is time lost."""
    gc.set_threshold(1_000_000, 20, 20)
    status = main()
    gc.freeze()
    sys.exit(status)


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
    except Exception as error:
        message = describe(error)
    print(f"muster: {printable(message)}", file=sys.stderr)
    return COULD_NOT_RUN
