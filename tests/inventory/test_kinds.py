from pathlib import Path

import pytest

from muster.failure import MusterError
from muster.inventory import kinds
from muster.inventory.listing import Listing


def test_the_systems_declare_the_choices_of_kind(muster):
    assert "--kind {torque,pbsnodes,slurm,scontrol,htcondor,hosts}" in muster("init", "--help")[1]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("slot1@e1 np=2\nNodeName=n1\n", "htcondor"),
        ("n1 np=2\nNodeName=n1\n", "slurm"),
        ("n1 np=2\n" + "a\n" * 500 + 'Machine = "e1"\n', "torque"),
        ("a\n" * 500 + 'Machine = "e1"\n', "htcondor"),
        ("n1\nn2\nn3 big\n", "hosts"),
        ("n1 big\nn2 big fast\n", "torque"),
        ("n1 LINUX\nn2 LINUX\n", "htcondor"),
        ("LINUX n1\nLINUX n2 x\n", "htcondor"),
    ],
    ids=range(8),
)
def test_the_most_certain_evidence_decides(text, kind):
    assert kinds.kind_of(Listing(text)).name == kind


def test_a_file_named_nodes_is_torques():
    assert kinds.kind_of(Listing("n1\nn2\n", Path("nodes"))).name == "torque"


def test_a_refusal_names_every_kind():
    with pytest.raises(
        MusterError,
        match=r"a nodes file, pbsnodes output, a slurm\.conf, .*, condor_status output or a list of hosts\.",
    ):
        kinds.kind_of(Listing("some plain words\nand some more\n"))
