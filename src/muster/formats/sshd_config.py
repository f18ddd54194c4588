"""sshd_config, as far as the file decides who may log in."""

import fnmatch
import posixpath
import re
import shlex
from typing import Callable, Iterable, List, NamedTuple, Optional, Tuple

from . import lines
from .lines import Line

PATH = "/etc/ssh/sshd_config"
OPTION_FILES = ("/etc/sysconfig/sshd", "/etc/default/ssh")  # Red Hat's and Debian's units pass these to sshd.


class Directive(NamedTuple):
    line: int
    keyword: str  # In lower case.
    arguments: List[str]


class SshdConfig(NamedTuple):
    lines: List[Line]
    directives: List[Directive]


class Options(NamedTuple):
    """What sshd's command line says."""

    config: Optional[str]
    directives: List[Directive]


def parse(data: bytes) -> SshdConfig:
    config = SshdConfig(lines.split(data), [])
    for line in config.lines:
        match = re.match(r"\s*(\w+)[\s=]+(.*)", line.text)
        if match:
            words = re.findall(r'#.*|(?:"[^"]*"|[^\s"])+', match.group(2))
            arguments = [word.replace('"', "") for word in words if not word.startswith("#")]
            config.directives.append(Directive(line.number, match.group(1).lower(), arguments))
    return config


def include_patterns(directive: Directive) -> List[str]:
    """The absolute patterns of an Include. Any other directive has none."""
    if directive.keyword != "include":
        return []
    return [posixpath.join(posixpath.dirname(PATH), argument) for argument in directive.arguments]


def included(pattern: str, names_in: Callable[[str], Iterable[str]]) -> List[str]:
    """The paths that a pattern stands for. Any part of it may have wildcards."""
    directory, wanted = posixpath.split(pattern)
    directories = included(directory, names_in) if re.search(r"[*?[]", directory) else [directory]
    return sorted(
        posixpath.join(each, name)
        for each in directories
        for name in names_in(each)
        if fnmatch.fnmatchcase(name, wanted) and (wanted.startswith(".") or not name.startswith("."))
    )


def criteria(match: Directive) -> List[Tuple[str, str]]:
    """Each criterion of a Match line, in lower case, with its patterns."""
    found = []
    words = iter(match.arguments)
    for word in words:
        name, equals, patterns = word.partition("=")
        stands_alone = name.lower() in ("all", "invalid-user")
        found.append((name.lower(), patterns if equals or stands_alone else next(words, "")))
    return found


def options_in(data: bytes) -> Options:
    """The -f and -o of one of OPTION_FILES."""
    options = Options(None, [])
    for line in lines.split(data):
        match = re.match(r"\s*(?:OPTIONS|SSHD_OPTS)=(.*)", line.text)
        if not match:
            continue
        try:
            words = iter(shlex.split(" ".join(shlex.split(match.group(1), comments=True))))
        except ValueError:
            continue
        options = Options(None, [])
        for word in words:
            value = word[2:] or (next(words, "") if word in ("-f", "-o") else "")
            if word.startswith("-f"):
                options = options._replace(config=value)
            elif word.startswith("-o"):
                options.directives.extend(
                    each._replace(line=line.number) for each in parse(lines.encode(value)).directives
                )
    return options
