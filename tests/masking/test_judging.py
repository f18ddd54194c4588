"""Masking changes no judgement, and no repair copies or destroys a secret."""

import gzip
import json
from functools import partial

import pytest
from masking.planted import MARK
from systems.htcondor.sites import EXECUTES, EXTRA, CondorSite
from systems.torque.sites import ALL, CONFIG, MOMS

from muster.failure import MusterError
from muster.formats.condor.settings import SYNTAX
from muster.formats.secrets.masking import mask
from muster.node import survey
from muster.node.secrets import keyed_digest
from muster.node.torque import torque_info
from muster.snapshot.tree import read_tree

PROXY = f'STARTER_JOB_ENVIRONMENT = "http_proxy=http://u:{MARK}@squid:3128"\n'


@pytest.fixture
def pool(tmp_path):
    return CondorSite(tmp_path / "pool")


@pytest.mark.parametrize("value", ["yes", "no", "1", "True"])
def test_a_switch_that_is_named_like_a_password_decides_a_condition(pool, value):
    pool.write(ALL, EXTRA, f"USE_POOL_PASSWORD = {value}\nif $(USE_POOL_PASSWORD:no)\n  SITE = 1\nendif\n")
    assert (pool.alarms(), pool.unknown()) == ([], [])


@pytest.mark.parametrize(
    "use",
    [
        "if $(SITE_TOKEN)\nSTART = false\nendif",
        "include : /etc/condor/$(SITE_TOKEN)",
        "START = $(SITE_TOKEN) > 5",
        "STARTD_ATTRS = SITE_TOKEN",
        "MAX_JOBS_RUNNING = $(SITE_TOKEN)",
        "NUM_CPUS = $INT(SITE_TOKEN)",
        "CONDOR_HOST = $(SITE_TOKEN)",
        "SEC_PASSWORD_FILE = /$(SITE_TOKEN)",
    ],
)
def test_a_hidden_value_that_is_needed_raises_no_alarm(pool, use):
    pool.write(ALL, EXTRA, f"SITE_TOKEN = 123456\n{use}\n")
    assert pool.alarms() == []


def test_a_condition_on_a_hidden_value_is_unknown(pool):
    pool.write(ALL, EXTRA, "SITE_TOKEN = 123456\nif $(SITE_TOKEN)\nCONDOR_HOST = other\nendif\n")
    assert "hidden as a secret" in " ".join(pool.unknown())


@pytest.mark.parametrize(("length", "is_too_long"), [(1, False), (98, False), (99, True)])
def test_a_mom_line_is_measured_with_its_real_secret(site, length, is_too_long):
    site.append(MOMS, CONFIG, f"licence http://u:{'s' * length}@hh\n")
    assert [each["rule"] for each in site.alarms()] == (["mom-line-too-long"] if is_too_long else [])


def test_a_secret_is_not_copied_to_the_host_that_lacks_it(pool):
    pool.write("n1 n2 n3 n4", EXTRA, PROXY)
    (finding,) = pool.report()["findings"]
    assert (finding["hosts"], finding["fix"]["class"]) == (["n5"], "manual")
    assert "by hand: the line holds a secret" in finding["fix"]["summary"]
    assert pool.fix("all") == []


@pytest.mark.parametrize(
    "line", [f"$usecp *:/home/ /home # password={MARK}", f"$usecp *:/home /home\n$nonsense --token {MARK}"]
)
def test_a_line_with_a_secret_is_neither_rewritten_nor_commented_out(site, line):
    site.swap("n1", CONFIG, "$usecp *:/home /home", line)
    before = site.contents()
    assert [each["fix"]["class"] for each in site.alarms()] == ["manual"]
    assert (site.fix("all"), site.contents()) == ([], before)


def test_the_line_beside_a_secret_is_repaired(site):
    site.swap("n1", CONFIG, "$usecp *:/home ", f"# password={MARK}\n$usecp *:/home/ ")
    site.heals()
    assert f"# password={MARK}\n" in site.read("n1", CONFIG)


def test_a_declared_secret_is_compared_and_kept_out_of_the_snapshot(pool):
    name, _, value = PROXY.strip().partition(" = ")
    pool.facts(EXECUTES, vars={"muster_htcondor_settings": {name: value}})
    pool.write(EXECUTES, EXTRA, PROXY)
    assert pool.alarms() == []
    pool.swap("n2", EXTRA, MARK, "stale")
    assert [(each["hosts"], each["fix"]["class"]) for each in pool.alarms()] == [(["n2"], "manual")]
    assert MARK not in str(read_tree(pool.top).hosts)


def test_a_sites_template_writes_no_digest(site, muster, tmp_path):
    from muster.plan.render import render
    from muster.rules.fixes import append, text

    (tmp_path / "torque_mom/templates").mkdir(parents=True)
    (tmp_path / "torque_mom/templates/line.j2").write_text("{{ line }}")
    host = site.verdict().cluster.inventory["n1"]
    line = mask(PROXY.encode(), partial(keyed_digest, "k"), SYNTAX).decode()
    with pytest.raises(MusterError, match="would write a secret's digest"):
        render(host, "torque_mom", append(CONFIG, text("line", line=line)), tmp_path)


def test_qmgr_and_the_info_modules_show_no_secret(site):
    site.facts("head", qmgr=f"set server job_env = DB_PASS={MARK}\n")
    site.append("n1", CONFIG, f"licence !check --password {MARK}\n")
    assert MARK not in str(read_tree(site.top).hosts)
    (resource,) = torque_info.mom(str(site.path("n1", "/")), None, None)["resources"]
    assert resource["value"] == "!check --password ********"


@pytest.fixture
def unmasking(monkeypatch):
    """Read files as a release did that hid only what `hides` hides. Undone by monkeypatch.undo()."""
    return lambda hides=lambda data, hide: data: monkeypatch.setattr(
        survey, "mask_after", lambda redacted, data, hide, syntax: hides(data, hide)
    )


def test_an_earlier_releases_snapshot_is_masked_as_it_is_loaded(pool, muster, tmp_path, unmasking, monkeypatch):
    pool.write(EXECUTES, EXTRA, PROXY)
    unmasking()
    muster("collect", pool.top, "--output", tmp_path / "old")
    monkeypatch.undo()
    document = json.loads(gzip.decompress((tmp_path / "old").read_bytes()))
    del document["is_masked_by_shape"]
    assert MARK in str(document)
    (tmp_path / "old").write_bytes(gzip.compress(json.dumps(document).encode()))
    shown = muster("show", tmp_path / "old", "htcondor", "--host", "n1")[1]
    assert ("http://u:<secret>@squid" in shown, MARK in shown) == (True, False)
    assert muster("compare", tmp_path / "old", pool.top)[0] == 0


def test_a_value_that_two_releases_masked_apart_is_unknown(pool, muster, tmp_path, unmasking, monkeypatch):
    pool.write(EXECUTES, EXTRA, f'STARTER_JOB_ENVIRONMENT = "A=1 MY_TOKEN={MARK} B=2"\n')
    rest = f'{MARK} B=2"'.encode()
    unmasking(lambda data, hide: data.replace(rest, hide(rest).encode()))
    muster("collect", pool.top, "--output", tmp_path / "old")
    monkeypatch.undo()
    document = json.loads(gzip.decompress((tmp_path / "old").read_bytes()))
    del document["is_masked_by_shape"]
    (tmp_path / "old").write_bytes(gzip.compress(json.dumps(document).encode()))
    compared = json.loads(muster("compare", tmp_path / "old", pool.top, "--format", "json")[1])
    assert (compared["differences"], "different releases" in compared["unknown"][0]["reason"]) == ([], True)

    pool.delete("n1", "/")
    muster("collect", pool.top, "--output", tmp_path / "new")
    muster("merge", tmp_path / "old", tmp_path / "new", "--output", tmp_path / "both")
    report = json.loads(muster("check", tmp_path / "both", "--format", "json")[1])
    assert (report["findings"], [each["hosts"] for each in report["unknown"]]) == ([], [["n1"]])


@pytest.mark.parametrize(
    ("comment", "hidden_then", "applies"),
    [
        (f"password={MARK}", MARK, True),
        (f"password={MARK}", None, False),
        (f"password={MARK} user=u:other", MARK, False),
        ("USE_PASSWORD=yes", "yes", False),
    ],
)
def test_an_earlier_releases_plan_is_applied_or_told_to_be_made_again(
    pool, muster, tmp_path, unmasking, monkeypatch, comment, hidden_then, applies
):
    pool.write("n1", EXTRA, f"# {comment}\nMAX_HISTORY_LGO = 5\n")
    unmasking(lambda data, hide: data.replace(old := hidden_then.encode(), hide(old).encode()) if hidden_then else data)
    muster("plan", pool.top, "--approve", "condor-name-misspelt", "--output", tmp_path / "plan")
    monkeypatch.undo()
    _, output, errors = muster("apply", tmp_path / "plan")
    assert pool.read("n1", EXTRA) == f"# {comment}\nMAX_HISTORY_{'LOG' if applies else 'LGO'} = 5\n"
    assert ("make the plan again" in " ".join((output + errors).split())) is not applies
    assert MARK not in output + errors


@pytest.mark.parametrize("name", ["IsOwner", "SlotWeight", "cpu_busy", "DaemonShutdown", "DaemonShutdownFast"])
def test_a_second_spelling_that_a_daemon_reads_is_no_slip(pool, name):
    pool.write(EXECUTES, EXTRA, f"{name} = False\n")
    pool.silent("condor-name-misspelt")


def test_a_spelling_that_no_daemon_reads_is_a_slip(pool):
    pool.write(EXECUTES, EXTRA, "WantSuspend = False\n")
    pool.fires("condor-name-misspelt", EXECUTES, EXTRA, 1)


@pytest.mark.parametrize(("follower", "kind"), [(f"  {MARK}\n", "manual"), (f"\n  {MARK}\n", "manual"), ("", "review")])
def test_no_repair_uncovers_a_block_by_removing_the_line_that_opens_it(site, follower, kind):
    site.append("n2", CONFIG, f"client_secret: |\n{follower}")
    (opener,) = (each for each in site.alarms() if "client_secret" in each["message"])
    assert opener["fix"]["class"] == kind
