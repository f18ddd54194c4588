from pathlib import Path

from muster.extend import check

RULES, LIMITS = Path(__file__).with_name("memlock.py"), "/etc/security/limits.conf"


def test_a_limit_is_found_and_no_limit_is_healthy(tmp_path):
    for name, value in {"n1": "unlimited  # as it should be", "n2": "64"}.items():
        for path, text in {LIMITS: f"* hard memlock {value}\n", "/var/spool/torque/mom_priv/config": ""}.items():
            file = tmp_path / "hosts" / name / path.lstrip("/")
            file.parent.mkdir(parents=True)
            file.write_text(text)
    findings = check(tmp_path, RULES, muster_extra_files=[LIMITS])["findings"]
    assert [(each["hosts"], each["line"]) for each in findings if each["rule"] == "site-memlock"] == [(["n2"], 1)]
