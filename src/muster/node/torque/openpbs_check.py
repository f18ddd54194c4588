"""Whether OpenPBS's running MOM would survive a SIGHUP. It has no checker of its own."""

import os
import socket
import stat
from typing import Iterator

from ...formats.torque import openpbs_mom
from ...formats.torque.mom_config import MomConfig, parse_boolean
from ..root import Root
from ..waiting import within_time

_TIME_TO_RESOLVE = 10  # Seconds.


def reasons_to_exit(config_path: str, has_whole_table: bool) -> Iterator[str]:
    """By its files as they are now. No reason quotes a value, which may be a secret."""
    if not os.path.exists(config_path):
        return  # It then reads no config.d either.
    if _is_open(config_path):
        yield "others than root may write to " + config_path
    directory, entries = os.path.join(os.path.dirname(config_path), "config.d"), []
    more = openpbs_mom.in_reading_order(Root().names_in(directory))
    for path in (config_path, *(os.path.join(directory, name) for name in more)):
        if not os.path.exists(path):
            yield path + " is a link to nothing"
        config = openpbs_mom.parse(Root().read_or_nothing(path))
        entries += config.entries
        for fault in openpbs_mom.faults_in(config, has_whole_table):
            if fault.is_fatal:
                yield "it refuses line {} of {}".format(fault.entry.line, path)
    yield from _unmet_needs(MomConfig([], entries))


def _unmet_needs(config: MomConfig) -> Iterator[str]:
    if not all(map(os.path.isdir, openpbs_mom.directories_in(config))):
        yield "a directory that its config names is missing"
    elif any(map(_is_open, openpbs_mom.directories_in(MomConfig([], config.directives("checkpoint_path"))))):
        yield "others than root may write to its $checkpoint_path"
    has_script = any(entry.value.split()[:1] == ["restart"] for entry in config.directives("action"))
    if not has_script and any(parse_boolean(entry.value) for entry in config.directives("restart_transmogrify")[-1:]):
        yield "$restart_transmogrify is on, and there is no $action restart"
    names = [entry.value for entry in config.directives("clienthost")]
    if names and not all(map(within_time(_resolves, names, _TIME_TO_RESOLVE).get, names)):
        yield "a $clienthost does not resolve"


def _is_open(path: str) -> bool:
    status = os.stat(path)
    is_open_to_group = status.st_mode & stat.S_IWGRP and status.st_gid > 9
    return bool(status.st_uid > 10 or status.st_mode & stat.S_IWOTH or is_open_to_group)


def _resolves(name: str) -> bool:
    try:
        return bool(socket.gethostbyname(name))
    except (OSError, UnicodeError):
        return False
