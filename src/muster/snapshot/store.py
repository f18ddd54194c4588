"""A snapshot on disk: gzipped JSON, described in docs/formats.md."""

import gzip
import json
import os
import zlib
from collections.abc import Iterator
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from muster.failure import MusterError
from muster.formats import lines
from muster.node.files import replace
from muster.node.root import digest
from muster.snapshot.records import Attachment, FileRecord, HostRecord, Snapshot

FORMAT, VERSION = "muster-snapshot", 1
_LINES_PER_PIECE = 64


def save(snapshot: Snapshot, path: Path) -> None:
    pieces: dict[bytes, int] = {}
    contents = {
        key: [pieces.setdefault(piece, len(pieces)) for piece in _pieces(data)]
        for key, data in snapshot.contents.items()
    }
    document = {
        "format": FORMAT,
        "version": VERSION,
        "taken": snapshot.taken,
        "hosts": [plain(host) for host in snapshot.hosts.values()],
        "attachments": {name: vars(each) for name, each in snapshot.attachments.items()},
        "contents": contents,
        "pieces": [lines.decode(piece) for piece in pieces],
    }
    write_output(path, gzip.compress(json.dumps(document).encode(), 6, mtime=0))


def write_output(path: Path, data: bytes) -> None:
    """Readable by its owner alone: it holds what only root could read on the nodes."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A pipe or /dev/stdout is written to, never replaced.
        else:
            replace(os.path.realpath(path), data, 0o600)
    except OSError as error:
        raise MusterError(f"can't write {path}: {error.strerror}") from None


def load(path: Path) -> Snapshot:
    try:
        document = json.loads(gzip.decompress(path.read_bytes()))
    except (gzip.BadGzipFile, ValueError):
        document = None
    except (EOFError, zlib.error):
        raise MusterError(f"the snapshot {path} is cut short or damaged") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise MusterError(f"{path} is not a snapshot or a tree. For an inventory, use -i {path}")
    if document.get("version") != VERSION:
        found = document.get("version")
        raise MusterError(f"{path} is a version {found} snapshot, and this Muster reads version {VERSION}: upgrade it")
    try:
        return _restore(document)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise MusterError(f"the snapshot {path} is damaged: {error!r}") from None


def _restore(document: dict[str, Any]) -> Snapshot:
    pieces = [lines.encode(piece) for piece in document["pieces"]]
    contents = {key: b"".join(pieces[index] for index in parts) for key, parts in document["contents"].items()}
    if any(digest(data) != key for key, data in contents.items()):
        raise ValueError("a file's content does not match its digest")
    snapshot = Snapshot(contents=contents, taken=document["taken"])
    snapshot.attachments = {name: Attachment(**each) for name, each in document["attachments"].items()}
    for host in map(host_from, document["hosts"]):
        if any(file.content and file.content not in contents for file in host.files.values()):
            raise ValueError("a file's content is missing")
        snapshot.hosts[host.name] = host
    return snapshot


def plain(host: HostRecord) -> dict[str, Any]:
    return _without_defaults(host) | {"files": {name: _without_defaults(file) for name, file in host.files.items()}}


def host_from(fields: dict[str, Any]) -> HostRecord:
    host = HostRecord(**fields)
    host.files = {name: FileRecord(**file) for name, file in fields["files"].items()}
    return host


def _pieces(data: bytes) -> Iterator[bytes]:
    """Cut after lines chosen by their content, so that a changed, added or lost line disturbs only its own piece."""
    piece: list[bytes] = []
    for line in data.splitlines(keepends=True):
        piece.append(line)
        if zlib.crc32(line) % _LINES_PER_PIECE == 0:
            yield b"".join(piece)
            piece = []
    if piece:
        yield b"".join(piece)


def _without_defaults(record: FileRecord | HostRecord) -> dict[str, Any]:
    values = ((field, getattr(record, field.name)) for field in fields(record))
    return {field.name: value for field, value in values if field.default is MISSING or value != field.default}
