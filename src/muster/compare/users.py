"""Local accounts and groups."""

from collections.abc import Iterator

from muster.compare.pair import Difference, Pair, Value
from muster.formats import accounts, lines
from muster.model.users import PASSWD

TOPIC = "users"
_GROUP = "/etc/group"
_FIRST_OF_PEOPLE = 1000


def differences(pair: Pair) -> Iterator[Difference]:
    for path, tabulate in ((PASSWD, _users), (_GROUP, _groups)):
        yield from (each for each in pair.files(TOPIC, path, tabulate) if pair.is_one_host or not _is_by_chance(each))


def _is_by_chance(difference: Difference) -> bool:
    """Packages number their accounts in the order in which each host installed them."""
    one, other = difference.one.meaning, difference.other.meaning
    if not (isinstance(one, tuple) and isinstance(other, tuple)):
        return False
    is_of_package = all(0 < number < _FIRST_OF_PEOPLE and not is_person for number, is_person, *_ in (one, other))
    return is_of_package and one[3:] == other[3:]


def _users(data: bytes) -> dict[str, Value]:
    file, table = accounts.parse(data), {}
    for name, each in file.by_name.items():
        gid, home = _fourth_field(file.lines[each.line - 1]), each.home.rstrip("/") or "/"
        is_person = home.startswith("/home/")
        text = f"uid {each.id}, gid {gid}, home {each.home}, shell {each.shell}"
        table[f"user {name}"] = Value(text, (each.id, is_person, gid, home, each.shell), line=each.line)
    return table


def _groups(data: bytes) -> dict[str, Value]:
    file, table = accounts.parse(data), {}
    for name, each in file.by_name.items():
        members = sorted(set(lines.words(_fourth_field(file.lines[each.line - 1]).replace(",", " "))))
        text = f"gid {each.id}" + f", members {', '.join(members)}" * bool(members)
        table[f"group {name}"] = Value(text, (each.id, False, None, *members), line=each.line)
    return table


def _fourth_field(line: lines.Line) -> str:
    return "".join(line.text.split(":")[3:4])
