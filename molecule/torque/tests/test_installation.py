"""An installed Muster carries its playbooks, roles and plugins, and needs nothing from the checkout."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from lab.cluster import Cluster
from lab.product import REPOSITORY, Finding, run

MOM_CONFIG = "/var/spool/torque/mom_priv/config"


def wheel(scratch: Path) -> str:
    """Build from a copy, so that no leftover in the checkout gets in, and none is left there."""
    source = scratch / "source"
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").stdout.split("\0")[:-1]:
        if os.path.lexists(REPOSITORY / name):
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, source / name, follow_symlinks=False)
    assert run(scratch / "venv/bin/pip", "wheel", "--no-deps", "--wheel-dir", scratch, source).status == 0
    shutil.rmtree(source)
    (built,) = scratch.glob("*.whl")
    return str(built)


def git_url(_scratch: Path) -> str:
    """This installs the last commit, not the working tree."""
    return f"git+{REPOSITORY.as_uri()}"


@pytest.fixture
def fault(cluster: Cluster) -> Iterator[Finding]:
    """Break a healthy node for one test, since a command that read nothing might also find nothing."""
    node = cluster["node03"]
    node.check_output("cp --archive %s /srv/healthy-config", MOM_CONFIG)
    try:
        node.check_output("sed -i 's|:/home /home|:/home/ /home|' %s", MOM_CONFIG)
        yield Finding("usecp-slash-mismatch", ["node03"], MOM_CONFIG, 4, "safe")
    finally:
        node.check_output("mv /srv/healthy-config %s", MOM_CONFIG)


@pytest.mark.parametrize("requirement", [wheel, git_url])
def test_installed_command_finds_a_fault(
    cluster: Cluster, fault: Finding, requirement: Callable[[Path], str], tmp_path: Path
) -> None:
    assert not tmp_path.is_relative_to(REPOSITORY)
    venv = tmp_path / "venv"
    assert run(sys.executable, "-m", "venv", venv).status == 0
    install = [venv / "bin/pip", "install", "--no-compile", "-c", REPOSITORY / "constraints.txt"]
    assert run(*install, requirement(tmp_path), cwd=tmp_path).status == 0

    # As after pipx, no venv is on PATH: the command must find its own ansible-playbook.
    arguments = ["check", "-i", cluster.inventory, "--format", "json"]
    check = run(venv / "bin/muster", *arguments, cwd=tmp_path, path=os.defpath)
    assert check.status == 1
    assert check.findings == [fault]
    assert check.unknown == []
