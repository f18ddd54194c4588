import json
import os
import shutil

import pytest
from play.running import Running
from systems.torque.sites import CONFIG, HOSTS, REPOSITORY

from muster.plan import store

SLASH = (CONFIG, "*:/home ", "*:/home/ ")


@pytest.fixture
def plan(site, muster, tmp_path):
    """n1 and n2 need one file changed, and n2 another too."""
    site.swap("n1 n2", *SLASH)
    site.swap("n2", HOSTS, "localhost", "localhost n2")
    before = site.contents()
    status = muster("plan", site.top, "--approve", "name-on-loopback", "-o", tmp_path / "plan")[0]
    assert (status, site.contents()) == (1, before)
    return tmp_path / "plan"


def tamper(plan, old, new):
    assert old in plan.read_text()
    plan.write_text(plan.read_text().replace(old, new))


def test_a_plan_is_applied_once_and_does_nothing_that_it_does_not_say(site, muster, plan):
    site.swap("n4", *SLASH)
    assert "Repaired n[1-2]." in muster("apply", plan)[1]
    site.fires("usecp-slash-mismatch", "n4", CONFIG, 3)
    after = site.contents()
    status, output, _ = muster("apply", plan)
    assert (status, output.startswith("Nothing was repaired."), site.contents()) == (1, True, after)


def test_a_host_whose_file_has_changed_is_refused_whole_and_the_others_go_on(site, muster, plan):
    site.append("n2", CONFIG, "# since\n")
    hosts = site.read("n2", HOSTS)
    status, output, _ = muster("apply", plan)
    assert (status, site.read("n2", HOSTS), site.read("n1", CONFIG)) == (2, hosts, site.read("n3", CONFIG))
    assert f"n2: refused: {CONFIG} has changed since the plan was made" in output


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("+$usecp *:/home /home", "+$usecp *:/home /tmp", "was edited after the plan was made"),
        (" $logevent 255", " $logevent 7", "shows lines that"),
        ('"@@ 1"', '"@@ 2"', "shows lines that"),
        ('"cause": "', '"cause": "0', "none of the plan's findings is found there now"),
    ],
)
def test_an_edited_plan_is_refused(site, muster, plan, old, new, reason):
    tamper(plan, old, new)
    before = site.contents()
    status, output, _ = muster("apply", plan)
    assert (status, reason in output, site.contents()) == (2, True, before), output


def test_a_plan_can_not_change_the_mode_of_a_file_that_was_never_read(site, muster, plan):
    site.write("n1", "/etc/other", "")
    document = json.loads(plan.read_text())
    access = {"mode": "0666", "to_root": False, "old_mode": None, "old_owner": None}
    document["changes"][0]["files"].append({"path": "/etc/other", "rules": [], "digest": None, "access": access})
    plan.write_text(json.dumps(document))
    assert "n1: refused: /etc/other has changed" in muster("apply", plan)[1]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 5', "a version 5 plan, and this Muster reads version 4: upgrade it"),
        ("muster-plan", "other", "is not a plan"),
        ('"changes": [', '<<<<<<< HEAD\n"changes": [', "is not a plan, or is damaged"),
        ('"files"', '"file"', "'files' is missing"),
        ('"n2"', '"n1"', "a host is in two entries"),
        ('"n2"', "2", "2 stands where a str should"),
        ('"path": "/', '"path": "', "not an absolute path"),
        ('"path": "/', '"path": "/\\u0000', "not an absolute path"),
        ('"@@ 1"', '"@@ 0"', "malformed"),
        ("+$usecp", "+\\ud800", "damaged"),
        ('"removes": false', '"removes": "no"', "where a bool should"),
        (
            '"access": null',
            '"access": {"mode": "rw", "to_root": false, "old_mode": null, "old_owner": null}',
            "rw is not a mode",
        ),
        ('"services": []', '"services": [{"name": "..files", "options": {}}]', "there is no service"),
        ('"tree": ', '"inventory": 1, "x": ', "where a list should"),
    ],
)
def test_a_damaged_plan_gets_one_line(site, muster, plan, old, new, cause):
    tamper(plan, old, new)
    status, output, error = muster("apply", plan)
    assert (status, output, error.count("\n"), cause in error) == (2, "", 1, True), error


def test_a_plan_that_is_no_file_hangs_nothing(muster, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    assert "not a regular file" in muster("apply", tmp_path / "fifo")[2]
    assert "No such file" in muster("apply", tmp_path / "none")[2]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_that_was_saved_on_windows_is_the_same_plan(plan, encoding):
    before = store.load(plan)
    plan.write_bytes(plan.read_text().replace("\n", "\r\n").encode(encoding))
    assert store.load(plan) == before


def test_a_host_that_is_gone_or_waived_since_is_refused(site, muster, plan):
    shutil.rmtree(site.path("n2", "/"))
    waiver = {"rule": "usecp-slash-mismatch", "reason": "soon", "expires": "2999-01-01"}
    site.facts("n1", vars={"muster_waivers": [waiver]})
    output = muster("apply", plan)[1]
    assert "n1: refused: its finding has been waived" in output
    assert "n2: refused: it is not among the hosts" in output


def test_a_plan_that_the_rest_of_the_cluster_has_outgrown_is_refused(site, muster, tmp_path):
    site.swap("n1", CONFIG, "255", "7")
    muster("plan", site.top, "--approve", "mom-drift", "-o", tmp_path / "plan")
    site.swap("n2 n3 n4 n5", CONFIG, "255", "7")
    assert "n1: refused: none of the plan's findings" in muster("apply", tmp_path / "plan")[1]


def test_a_plan_from_a_snapshot_needs_to_be_told_its_cluster(site, muster, plan, tmp_path):
    muster("collect", site.top, "--output", tmp_path / "snapshot")
    muster("plan", tmp_path / "snapshot", "--approve", "name-on-loopback", "-o", plan)
    assert "name its tree" in muster("apply", plan)[2]
    assert muster("apply", plan, site.top)[0] == 0


def test_the_stored_version_1_plan_is_applied(site, muster):
    site.swap("n2", *SLASH)
    assert muster("apply", REPOSITORY / "tests/stored/plan-1.json", site.top)[0] == 0
    assert site.read("n2", CONFIG) == site.read("n1", CONFIG)


def test_through_an_inventory_a_plan_reaches_its_own_hosts_alone_and_is_rolled_back(site, muster, tmp_path):
    site.swap("n1 n2", *SLASH)
    broken, plan = site.read("n1", CONFIG), tmp_path / "{{ plan }}"
    with Running(site, "n1 n2 n3") as running:
        muster("plan", "-i", running.inventory, "-o", plan)
        assert set(running.connections()) == {"n1", "n2", "n3"}
        site.append("n1", CONFIG, "# since\n")
        status, output, _ = muster("apply", plan)
        assert (status, set(running.connections())) == (2, {"n1", "n2"})
        assert "n1: refused" in output
        assert site.read("n2", "/loaded") == site.read("n3", CONFIG)
        assert muster("rollback", "last", "-i", running.inventory)[0] == 0
        assert (set(running.connections()), site.read("n2", CONFIG)) == ({"n2"}, broken)
        assert "n2 rolled back" in muster("history", "-i", running.inventory)[1]
        assert site.read("n2", "/loaded") == broken
