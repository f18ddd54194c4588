"""What the tasks of one run hand to each other.

Ansible runs each task in a process of its own. Passing files' contents through task results
would copy them into every host's variables and into logs, so they go through a private directory.
It lasts for one run, and only that run reads it, so its pickles are no stored format.
"""

import hashlib
import os
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from muster.failure import MusterError
from muster.formats import lines
from muster.snapshot.records import HostRecord, Snapshot

VARIABLE = "_muster_run_directory"  # Set by the command, which reads the directory afterwards.


class RunDirectory:
    def __init__(self, path: Path) -> None:
        self._path = path

    def put(self, kind: str, key: str, value: object) -> None:
        path = self._file(kind, key)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        temporary = path.with_name(f".{os.getpid()}")
        temporary.write_bytes(pickle.dumps(value))
        temporary.rename(path)

    def get(self, kind: str, key: str = "") -> Any:
        try:
            return pickle.loads(self._file(kind, key).read_bytes())
        except FileNotFoundError:
            return None

    def drop(self, kind: str, key: str) -> None:
        self._file(kind, key).unlink(missing_ok=True)

    def all(self, kind: str) -> Iterator[Any]:
        return (pickle.loads(path.read_bytes()) for path in sorted((self._path / kind).glob("[!.]*")))

    def put_host(self, host: HostRecord, contents: dict[str, bytes]) -> None:
        for digest, data in contents.items():
            if not self._file("content", digest).exists():
                self.put("content", digest, data)
        self.put("host", host.name, host)

    def snapshot(self, groups: dict[str, list[str]], chosen: list[str]) -> Snapshot:
        """Of an inventory with these groups. Its other hosts are in it by name alone."""
        if not groups.get("all") and set(chosen) <= {"localhost"}:
            raise MusterError("the inventory has no hosts")
        snapshot = Snapshot()
        problems: dict[str, list[str]] = {}
        for name in chosen:
            if problem := self.get("problem", name):
                problems.setdefault(problem, []).append(name)
            elif host := self.get("host", name):
                digests = {file.content for file in host.files.values() if file.content} - snapshot.contents.keys()
                snapshot.add(host, {digest: self.get("content", digest) for digest in digests})
        for problem, names in problems.items():
            raise MusterError(f"{names[0]}{f' and {len(names) - 1} more' if names[1:] else ''}: {problem}")
        for group, names in groups.items():
            for name in names:
                host = snapshot.hosts.setdefault(name, HostRecord(name, is_skipped=True))
                if host.is_skipped and group not in ("all", "ungrouped"):
                    host.groups.append(group)
        return snapshot

    def _file(self, kind: str, key: str) -> Path:
        return self._path / kind / hashlib.sha256(lines.encode(key)).hexdigest()
