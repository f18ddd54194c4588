"""The probe, on an audit log and labels that are written here. No kernel with SELinux is at hand."""

import os

import pytest

from muster.formats.selinux import AUDIT_LOG, ENFORCE
from muster.node.root import Root
from muster.node.running import daemons, selinux, systemctl
from muster.node.survey import Survey, Watch


def denial(time, command, target, permissive=0):
    return (
        f'type=AVC msg=audit({time}.120:88): avc:  denied  {{ read open }} for  pid=7 comm="{command}" {target} '
        f"scontext=u:r:init_t:s0 tcontext=system_u:object_r:nfs_t:s0 tclass=file permissive={permissive}\n"
    )


@pytest.fixture
def write(tmp_path):
    def write(path, text):
        (tmp_path / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path[1:]).write_text(text)
        return tmp_path / path[1:]

    write(ENFORCE, "1")
    return write


@pytest.mark.parametrize(
    ("program", "record", "target"),
    [
        ("sssd", denial(100, "sssd_be", 'name="ca.pem"'), "ca.pem"),
        ("slurmctld", denial(100, "(lurmctld)", "path=2F6120622F63"), "/a b/c"),
        ("condor_negotiator", denial(100, "condor_negotiat", "src=9700"), "port 9700"),
        ("sssd", denial(90, "sssd", 'name="before"'), None),
        ("sssd", denial(100, "sssd", 'name="allowed"', permissive=1), None),
        ("slurmd", denial(100, "slurmdbd", 'name="other"'), None),
    ],
)
def test_a_denial_counts_if_it_was_this_daemons_since_its_start(tmp_path, write, program, record, target):
    write(AUDIT_LOG, f"type=SYSCALL msg=audit(100.1:87): junk\n{record}{record}")
    found = selinux.evidence(Root(str(tmp_path)), program, [], 100)
    assert found == (target and {"denials": [["read open", target, "nfs_t"]], "labels": {}})


def test_labels_are_read_for_a_failed_unit_on_an_enforcing_host(tmp_path, write, monkeypatch):
    for name, label in (("moved", b"admin_home_t"), ("sound", b"etc_t")):
        os.setxattr(write(f"/etc/{name}", ""), "security.selinux", b"system_u:object_r:" + label + b":s0\0")
    survey = Survey(Root(str(tmp_path)), {"variables": {}, "key": "k", "name": "n"})
    survey.watch(Watch("tsort", "tsort", files=["/etc/moved", "/etc/sound", "/etc/gone"]))
    daemons.ask_about(survey)

    def read(result):
        unit = {"active": "inactive", "result": result, "tried": None, "restarts": 0}
        monkeypatch.setattr(systemctl, "show", lambda *_: {"tsort": unit})
        return survey.questions[daemons.TOPIC](30)["tsort"].get("selinux")

    assert (read("exit-code"), read("success")) == ({"denials": [], "labels": {"/etc/moved": "admin_home_t"}}, None)
    write(ENFORCE, "0")
    assert read("exit-code") is None
