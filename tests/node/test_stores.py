"""Every stored file is opened in one way, and an error names the file and the cause in one line."""

import gzip
import json

import pytest
from systems.torque.sites import REPOSITORY

from muster.failure import MusterError
from muster.node import journal
from muster.node.files import Refusal
from muster.node.shapes import NOTHING, IfPresent, misfit
from muster.plan import store as plans
from muster.schedule import settings, state
from muster.snapshot import store as snapshots
from muster.snapshot.records import HostRecord
from muster.state import history
from muster.state.memory import Memory

# By sample: where it goes, how it is opened from there, and a key that it needs.
STORES = {
    "snapshot-1.json.gz": ("snapshot.gz", snapshots.load, "taken"),
    "plan-1.json": ("plan", plans.load, "effects"),
    "journal-1/journal.json": (
        "backups/run/journal.json",
        lambda path: [each.check_details() for each in journal.journals(str(path.parents[2]))],
        "new_directories",
    ),
    "plan-2.json": ("plan", plans.load, "effects"),
    "journal-2/journal.json": (
        "backups/run/journal.json",
        lambda path: [each.check_details() for each in journal.journals(str(path.parents[2]))],
        "new_directories",
    ),
    "plan-3.json": ("plan", plans.load, "effects"),
    "journal-3/journal.json": (
        "backups/run/journal.json",
        lambda path: [each.check_details() for each in journal.journals(str(path.parents[2]))],
        "options",
    ),
    "plan-4.json": ("plan", plans.load, "effects"),
    "journal-4/journal.json": (
        "backups/run/journal.json",
        lambda path: [each.check_details() for each in journal.journals(str(path.parents[2]))],
        "options",
    ),
    "history-1.jsonl": ("history/run.jsonl", lambda path: history.read([path.parents[1]]), "user"),
    "schedule-state-1.json": ("state.json", state.load, "witnesses"),
}


@pytest.fixture(params=STORES)
def refusal(request, tmp_path):
    """Open a sample whose text was changed, and give the error."""
    place, load, key = STORES[request.param]
    path, data = tmp_path / place, (REPOSITORY / "tests/stored" / request.param).read_bytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    unpack, pack = (gzip.decompress, gzip.compress) if place.endswith(".gz") else (bytes, bytes)

    def after(old, new):
        path.write_bytes(data)
        assert load(path)
        path.write_bytes(pack(unpack(data).replace(old.encode(), new.encode())))
        with pytest.raises((MusterError, Refusal)) as raised:
            load(path)
        assert str(path) in str(raised.value)
        assert "\n" not in str(raised.value)
        return str(raised.value)

    after.key, after.version = key, f'"version": {request.param.rpartition("-")[2][0]}'
    after.newest = 4 if request.param.startswith(("plan", "journal")) else 1
    return after


def test_a_newer_version(refusal):
    said = refusal(refusal.version, f'"version": {refusal.newest + 1}')
    assert said.endswith(f"and this Muster reads version {refusal.newest}: upgrade it")


def test_a_version_that_is_no_number_is_damage(refusal):
    assert "its version is not 1" in refusal(refusal.version, '"version": null')


def test_another_kind_of_file(refusal):
    said = refusal('"muster-', '"other-')
    assert " is not a " in said or "another kind of file" in said


def test_broken_json(refusal):
    assert "is damaged" in refusal('"format"', "format")


def test_a_missing_key_is_named(refusal):
    assert f"'{refusal.key}' is missing" in refusal(f'"{refusal.key}"', '"x"')


def test_a_schedule_that_is_another_kind_of_file(tmp_path):
    (tmp_path / "list").write_text("- hosts: all\n")
    with pytest.raises(MusterError, match="list is not a schedule: it must be a mapping"):
        settings.load(tmp_path / "list")


@pytest.mark.parametrize("change", [{"version": 2}, {"format": "other"}, {"host": 7}, {"read_by": []}])
def test_a_cached_host_that_can_not_be_used_was_never_seen(tmp_path, change):
    memory = Memory(tmp_path)
    memory.keep(HostRecord("n1"), {})
    assert memory.host("n1") == HostRecord("n1")
    (path,) = tmp_path.glob("cache/hosts/*")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert memory.host("n1") is None


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"a": [None, {"k": 1}]}, None),
        ({"a": [], "b": "x"}, None),
        ({"a": [], "b": 2}, "2 stands where a str should, at /b"),
        ({"a": [None, {"k": "1"}]}, "'1' stands where an int should, at /a/1/k"),
        ({"b": "x"}, "'a' is missing"),
        ([], "[] stands where a dict should"),
    ],
)
def test_a_misfit_is_named_with_its_place(value, cause):
    assert misfit(value, {"a": [({str: int}, NOTHING)], "b": IfPresent(str)}) == cause
