"""What a MOM exits at is as OpenPBS 23.06.06 does."""

import os

import pytest
from systems.openpbs.sites import PBS_CONF
from systems.torque.sites import CONFIG, HOME, MOMS

from muster.formats.torque import openpbs_mom
from muster.node.files import Refusal
from muster.node.torque.openpbs_check import reasons_to_exit
from muster.node.torque.services.pbs_mom import PbsMom

INVALID, MORE = "openpbs-directive-invalid", f"{CONFIG}.d/site.bak"
FATAL = """\
$restrict_user t
$restrict_user true # on
$restrict_user_maxsysid 0
$max_check_poll 09
$max_check_poll 10s
$logevent all
$cputmult 0.0
$ideal_load -1
$clienthost a b
$enforce delta_weightup
$action terminate !/bin/true
$usecp /a /b
$tmpdir tmp
$configversion 1
$LogEvent 1
"""
TAKEN = """\
$restrict_user Yes
  $max_check_poll 0x1f\r
$prologalarm 10s
$logevent 255 # most
$max_load 2 suspend
$enforce !cpuburst
$action terminate 10 !/bin/true
$jobdir_root PBS_USER_HOME shared
# $pbsserver head
"""


@pytest.mark.parametrize("line", (FATAL + TAKEN).split("\n")[:-1])
def test_lines_at_which_the_mom_exits(line):
    faults = list(openpbs_mom.faults_in(openpbs_mom.parse(line.encode() + b"\n"), has_whole_table=True))
    assert [each.is_fatal for each in faults] == ([True] if line in FATAL.splitlines() else [])


@pytest.mark.parametrize(("old", "new", "line"), [("999", "999 # ours", 2), ("/home/\n", "/home/ # ours\n", 3)])
def test_a_comment_after_a_value_is_moved_above_it(openpbs, old, new, line):
    openpbs.silent(INVALID)
    openpbs.swap("n2", CONFIG, old, new)
    openpbs.fires(INVALID, "n2", CONFIG, line, fix="review")
    openpbs.heals()
    assert openpbs.read("n2", CONFIG).splitlines()[line - 1] == "# ours"


def test_config_d_is_read_and_repaired_in_place(openpbs):
    openpbs.swap("n2", CONFIG, "$usecp *:/home/ /home/\n", "")
    openpbs.write("n2", MORE, "$usecp *:/home/ /home/\n")
    openpbs.write("n2", f"{CONFIG}.d/vnodes", "$configversion 2\nn2[0]: resources_available.ncpus = 8\n")
    assert (openpbs.report()["findings"], openpbs.unknown()) == ([], [])
    openpbs.append("n2", MORE, "$restrict_user_maxsysid 499\n")
    openpbs.fires("mom-drift", "n2", MORE, 2)
    openpbs.write("n2", MORE, "$usecp *:/home/ /home/\n$pbsserver head\n")
    openpbs.fires("openpbs-directive-unknown", "n2", MORE, 2)
    openpbs.heals()
    assert openpbs.read("n2", MORE).endswith("\n# $pbsserver head\n")


def test_any_unknown_directive_is_refused_by_a_known_release(openpbs):
    openpbs.append(MOMS, CONFIG, "\n$of_another_edition 1\n")
    openpbs.write("n2", f"{HOME}/pbs_version", "23.06.06\n")
    openpbs.write("n3", f"{HOME}/pbs_version", "2022.1.1\n")
    openpbs.fires("openpbs-directive-unknown", "n2", CONFIG, 5)


def test_a_clienthost_matters_only_if_it_adds_a_host(openpbs):
    openpbs.swap("n2", CONFIG, "$clienthost head", "")
    openpbs.swap("n3", CONFIG, "$clienthost head", "$clienthost n3")
    openpbs.silent("mom-drift")
    openpbs.swap("n4", CONFIG, "$clienthost head", "$clienthost login")
    openpbs.fires("mom-drift", "n4", CONFIG, 1)
    openpbs.swap(MOMS, CONFIG, "$usecp", "$clienthost gone\n$usecp")
    assert "endpoint-unresolved" in [each["rule"] for each in openpbs.alarms()]


def test_a_declared_value_that_would_stop_the_mom_is_not_written(openpbs):
    openpbs.facts("n2", vars={"muster_torque_mom_settings": {"max_check_poll": "1m"}})
    assert "above 0" in openpbs.fires("mom-drift", "n2", CONFIG, fix="manual")["fix"]["summary"]
    openpbs.facts("n2", vars={"muster_torque_mom_settings": {"of_another_edition": "1"}})
    openpbs.fires("mom-drift", "n2", CONFIG, fix="manual")


def test_a_moms_own_home_is_the_one_that_counts(openpbs):
    own = "/local/pbs/mom_priv/config"
    openpbs.append("n2", PBS_CONF, "PBS_MOM_HOME=/local/pbs/\n")
    openpbs.write("n2", own, openpbs.read("n2", CONFIG))
    openpbs.write("n2", CONFIG, "$pbsserver unread\n")
    assert (openpbs.report()["findings"], openpbs.unknown()) == ([], [])
    openpbs.delete("n2", HOME)
    openpbs.swap("n2", own, "999", "499")
    openpbs.fires("mom-drift", "n2", own, 2)
    openpbs.heals()


def test_users_need_not_write_to_the_tmpdir(openpbs):
    openpbs.append(MOMS, CONFIG, "\n$tmpdir /scratch\n")
    openpbs.write(MOMS, "/scratch/.keep", "")
    openpbs.mode(MOMS, "/scratch", "0755 root:root")
    openpbs.silent("path-denied")


def test_an_edit_that_the_mom_has_not_read(openpbs):
    openpbs.pretend_live("n2", {"pbs_mom": {"started": 100}}, modified=200)
    assert "mom-config-stale" in [each["rule"] for each in openpbs.alarms()]
    openpbs.write("n2", MORE, "$restrict_user maybe\n")
    assert [each["rule"] for each in openpbs.alarms()] == [INVALID]
    openpbs.delete("n2", MORE)
    openpbs.append(MOMS, CONFIG, "\n$logevent 1\n")
    assert "mom-config-stale" not in [each["rule"] for each in openpbs.alarms()]


@pytest.mark.parametrize("line", ["$loglevel 3", "$tmpdir {}/gone", "$restart_transmogrify true"])
def test_the_node_sends_no_sighup_that_would_end_its_mom(tmp_path, monkeypatch, line):
    config, sent = tmp_path / "config", []
    config.write_text(f"$clienthost localhost\n$tmpdir {tmp_path}\n")
    monkeypatch.setattr(PbsMom, "_pid", lambda self: 99)
    monkeypatch.setattr(os, "kill", lambda *arguments: sent.append(arguments))
    mom = PbsMom({"config": str(config), "has_whole_table": "no"}, str(tmp_path))
    mom.before = mom.observe()
    mom.check()
    assert (mom.reload(), len(sent)) == ("sent SIGHUP to pbs_mom", 1)
    (tmp_path / "config.d").mkdir()
    (tmp_path / "config.d/late").write_text(line.format(tmp_path) + "\n")
    with pytest.raises(Refusal, match="would exit"):
        mom.check()
    assert ("not reloaded" in mom.restore(), len(sent)) == (True, 1)


def test_the_node_sees_a_config_that_others_can_write(tmp_path):
    (tmp_path / "config").touch()
    (tmp_path / "config").chmod(0o666)
    assert "may write" in next(reasons_to_exit(str(tmp_path / "config"), True))
