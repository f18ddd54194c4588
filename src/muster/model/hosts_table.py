"""/etc/hosts, parsed once for all the hosts whose copies differ in a few lines.

Ten thousand nodes may each list all the others and add a line of their own. Each such file is
kept as its difference from a base, so that the work grows with the nodes and not with their square.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from muster.formats import etc_hosts, patch
from muster.formats.etc_hosts import Entry

_MOST_CHANGED = 200  # Lines. A file that differs from every base by more is a base itself.
_BASES_TRIED = 8


class Base:
    def __init__(self, pieces: Sequence[bytes]) -> None:
        parsed = etc_hosts.parse(b"".join(pieces))
        self.pieces, self.entries, self.by_name = pieces, parsed.entries, parsed.by_name
        self.position = {piece: index for index, piece in reversed(list(enumerate(pieces)))}
        self.lines_before = [0, *accumulate(piece.count(b"\n") for piece in pieces)]

    @cached_property
    def by_address(self) -> dict[str | None, list[Entry]]:
        found: dict[str | None, list[Entry]] = {}
        for entry in self.entries:
            found.setdefault(entry.ipv4, []).append(entry)
        return found


class _Difference(NamedTuple):
    after: int  # The base's lines before it.
    old: list[bytes]
    new: list[bytes]


class HostsTable:
    def __init__(self, base: Base, differences: Sequence[_Difference] = ()) -> None:
        self.base = base
        self._spans = [(each.after, len(each.old), len(each.new)) for each in differences]
        self._added: list[Entry] = []
        removed: list[Entry] = []
        shift = 0
        for after, old, new in differences:
            removed += etc_hosts.parse(b"".join(old)).entries
            added = etc_hosts.parse(b"".join(new)).entries
            self._added += [entry._replace(line=entry.line + after + shift) for entry in added]
            shift += len(new) - len(old)
        # The names that may not resolve as they do in the base.
        self.own_names = frozenset(name.lower() for entry in (*removed, *self._added) for name in entry.names)

    def named(self, name: str) -> list[Entry]:
        """The IPv4 lines that have a name, which is given in lower case."""
        added = [each for each in self._added if each.ipv4 and name in map(str.lower, each.names)]
        return self._merged(self.base.by_name.get(name, []), added)

    def naming(self, names: set[str]) -> list[Entry]:
        by_line = {entry.line: entry for name in names for entry in self.named(name)}
        return [by_line[line] for line in sorted(by_line)]

    def at(self, address: str) -> list[Entry]:
        return self._merged(self.base.by_address.get(address, []), [e for e in self._added if e.ipv4 == address])

    def _merged(self, of_base: list[Entry], added: list[Entry]) -> list[Entry]:
        if not self._spans:
            return of_base
        return sorted([*self._renumbered(of_base), *added], key=lambda entry: entry.line)

    def _renumbered(self, entries: list[Entry]) -> Iterator[Entry]:
        for entry in entries:
            above = [span for span in self._spans if span[0] < entry.line]
            if not above or entry.line > above[-1][0] + above[-1][1]:
                shift = sum(new - old for _, old, new in above)
                yield entry._replace(line=entry.line + shift) if shift else entry


class HostsTables:
    def __init__(self) -> None:
        self._bases: list[Base] = []

    def of(self, pieces: Sequence[bytes]) -> HostsTable:
        for base in self._bases[-_BASES_TRIED:]:
            differences, changed = [], 0
            for each in _differences(base, pieces):
                differences.append(each)
                if (changed := changed + len(each.old) + len(each.new)) > _MOST_CHANGED:
                    break
            else:
                return HostsTable(base, differences)
        self._bases.append(Base(pieces))
        return HostsTable(self._bases[-1])


def _differences(base: Base, pieces: Sequence[bytes]) -> Iterator[_Difference]:
    done, unmatched = 0, list[bytes]()
    for piece, index in [*((each, base.position.get(each, -1)) for each in pieces), (b"", len(base.pieces))]:
        if index < done:
            unmatched.append(piece)
            continue
        if unmatched or index > done:
            yield from _narrowed(base.lines_before[done], _lines(base.pieces[done:index]), _lines(unmatched))
        done, unmatched = min(index + 1, len(base.pieces)), []


def _narrowed(after: int, old: list[bytes], new: list[bytes]) -> Iterator[_Difference]:
    start = patch.common_start(old, new)
    end = patch.common_start(old[start:][::-1], new[start:][::-1])
    after, old, new = after + start, old[start : len(old) - end], new[start : len(new) - end]
    middle = len(old) // 2
    if middle and old[middle] in new:
        same = new.index(old[middle])
        yield from _narrowed(after, old[:middle], new[:same])
        yield from _narrowed(after + middle + 1, old[middle + 1 :], new[same + 1 :])
    elif old or new:
        yield _Difference(after, old, new)


def _lines(pieces: Sequence[bytes]) -> list[bytes]:
    *whole, last = b"".join(pieces).split(b"\n")
    return [line + b"\n" for line in (*whole, *([last] if last else []))]
