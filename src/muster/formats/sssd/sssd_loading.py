"""Which configuration files SSSD takes, and the settings that result."""

from typing import Dict, List, NamedTuple, Optional, Sequence, Tuple

from ..versions import Version
from .sssd_conf import NOT_UTF8, SssdConf

MAIN = "/etc/sssd/sssd.conf"
SNIPPETS = "/etc/sssd/conf.d"


class File(NamedTuple):
    path: str
    conf: SssdConf
    mode: Optional[int]
    owner: Optional[str]
    group: Optional[str]


class Assignment(NamedTuple):
    """A line that sets an option or, with no value, starts a section."""

    key: str  # As it is written.
    value: str
    path: str
    line: int

    @property
    def place(self) -> Tuple[str, int]:
        return self.path, self.line


class Rejection(NamedTuple):
    path: str
    line: Optional[int]  # None: for its owner or mode.
    reason: str
    stops: bool  # Otherwise SSSD starts without this file.


class Loaded(NamedTuple):
    """Sections and options are keyed in lower case, since SSSD ignores letter case."""

    headers: Dict[str, Assignment]  # Where each section first starts.
    sections: Dict[str, Dict[str, Assignment]]
    overridden: Dict[Assignment, Assignment]  # What a setting takes the place of.
    rejections: List[Rejection]
    doubts: List[str]


def is_snippet(name: str) -> bool:
    return name.endswith(".conf") and not name.startswith(".") and "/" not in name


def load(files: Sequence[File], version: Optional[Version]) -> Loaded:
    """`files` are the main file and the snippets, in any order."""
    loaded = Loaded({}, {}, {}, [], [])
    for file in sorted(files, key=lambda file: (file.path != MAIN, file.path.lower(), file.path)):
        rejections = _rejections(file, version, loaded.doubts)
        loaded.rejections.extend(rejections)
        # A file that stops SSSD is read all the same, for what it says once the fault is corrected.
        if all(each.stops for each in rejections):
            _merge(file, loaded)
    return loaded


def _merge(file: File, loaded: Loaded) -> None:
    for section in file.conf.sections:
        loaded.headers.setdefault(section.name.lower(), Assignment(section.name, "", file.path, section.line))
        loaded.sections.setdefault(section.name.lower(), {})
    for option in file.conf.options:
        settings = loaded.sections.setdefault(option.section.lower(), {})
        setting = Assignment(option.key, option.value, file.path, option.line)
        if option.key.lower() in settings:
            loaded.overridden[setting] = settings[option.key.lower()]
        settings[option.key.lower()] = setting


def _rejections(file: File, version: Optional[Version], doubts: List[str]) -> List[Rejection]:
    is_main = file.path == MAIN
    found = [
        Rejection(file.path, each.line, each.reason, is_main or each.reason == NOT_UTF8) for each in file.conf.problems
    ]
    strict, lenient = _access_fault(file, version or (2, 8)), _access_fault(file, version or (2, 10))
    if strict and lenient:
        # From 2.10 SSSD stops on a snippet's owner or mode, which it checks only once it has parsed the snippet.
        stops = is_main or ((version or (0, 0)) >= (2, 10) and not file.conf.problems)
        found.append(Rejection(file.path, None, lenient, stops))
    elif strict:
        doubts.append("{} {}, which SSSD takes from 2.10 on, and its version is not known".format(file.path, strict))
    elif file.mode is None:
        doubts.append("the owner and mode of {} are not known, so they were not checked".format(file.path))
    return found


def _access_fault(file: File, version: Version) -> Optional[str]:
    if file.mode is not None and not _takes_mode(file.mode, version):
        return "has mode {:04o}".format(file.mode)
    owners = (None, "root", "sssd") if version >= (2, 10) else (None, "root")
    if file.owner not in owners:
        return "is owned by {}".format(file.owner)
    return None if file.group in owners else "has the group {}".format(file.group)


def _takes_mode(mode: int, version: Version) -> bool:
    """From 2.10 others must have no rights. Before, only the owner may have any, and must be able to read."""
    return mode & 0o007 == 0 if version >= (2, 10) else mode & 0o7477 == 0o400
