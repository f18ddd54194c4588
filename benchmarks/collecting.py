"""Time Muster beside other ways to read a cluster over SSH. Run it as root, on an idle machine."""

import argparse
import configparser
import contextlib
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import fleet
from nodes import Site, check_report

HERE = Path(__file__).resolve().parent
FORKS = "25"
PING, CLUSH, PLAYBOOK, COMMAND = "ansible -m ping", "clush -b cat", "validate.yml --check", "muster check -i"


@dataclass(frozen=True)
class Contender:
    command: list[str]
    status: int = 0
    environment: dict[str, str] = field(default_factory=dict)
    is_slow: bool = False  # It runs once, and only on request.


def contenders(top: Path, scratch: Path, names: list[str]) -> dict[str, Contender]:
    hosts, config = ["-i", str(top / "inventory.ini"), "-f", FORKS], str(top / "ssh_config")
    each_host = f"echo {' '.join(names)} | xargs -n1 | xargs -P{FORKS} -IHOST ssh -F {config} HOST cat /etc/hosts"
    by_hand = ["ansible-playbook", str(HERE / "by-hand.yml"), "--check", *hosts]
    found = {
        "ssh and cat": Contender(["sh", "-c", each_host]),
        CLUSH: Contender(["clush", "-bS", "-f", FORKS, "-o", f"-F {config}", "-w", ",".join(names), "cat /etc/hosts"]),
        "a bare one-task play": Contender(["ansible-playbook", str(HERE / "bare.yml"), *hosts]),
        PING: Contender(["ansible", "all", "-m", "ping", *hosts]),
        PLAYBOOK: Contender(
            ["ansible-playbook", "validate.yml", "--check", "-e", f"muster_report_file={scratch}/report", *hosts], 2
        ),
        COMMAND: Contender(["muster", "check", "--format", "json", *hosts], 1),
        "by-hand.yml, pipelined": Contender(by_hand, 0, {"ANSIBLE_PIPELINING": "1"}, True),
    }
    if (mitogen := importlib.util.find_spec("ansible_mitogen")) and mitogen.origin:
        plugins = str(Path(mitogen.origin).parent / "plugins" / "strategy")
        settings = {"ANSIBLE_STRATEGY": "mitogen_linear", "ANSIBLE_STRATEGY_PLUGINS": plugins}
        found["by-hand.yml, with Mitogen"] = Contender(by_hand, 0, settings, True)
    return found


def run(contender: Contender, scratch: Path) -> tuple[float, str]:
    """From cold: no run finds an SSH connection that an earlier one has left open."""
    with tempfile.TemporaryDirectory() as sockets:
        environment = os.environ | contender.environment
        environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
        environment |= {"ANSIBLE_SSH_CONTROL_PATH_DIR": sockets}
        environment |= dict.fromkeys(("XDG_STATE_HOME", "XDG_CONFIG_HOME"), str(scratch))
        began = time.perf_counter()
        done = subprocess.run(
            contender.command,
            cwd=HERE.parent,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - began
        for socket in Path(sockets).iterdir():
            subprocess.run(["ssh", "-S", socket, "-O", "exit", "any"], capture_output=True)
    if done.returncode != contender.status:
        raise SystemExit(f"{contender.command[0]} exited {done.returncode}:\n{(done.stdout + done.stderr)[-2000:]}")
    return seconds, done.stdout


def compare(top: Path, scratch: Path, repeats: int, with_slow: bool) -> None:
    inventory = configparser.ConfigParser(delimiters=(" ", "="))
    inventory.read(top / "inventory.ini")
    names, planted = [*inventory["servers"], *inventory["compute"]], json.loads((top / "drift.json").read_text())
    times: dict[str, list[float]] = {}
    for turn in range(repeats):
        for name, contender in contenders(top, scratch, names).items():
            if not contender.is_slow or (with_slow and turn == 0):
                seconds, output = run(contender, scratch)
                times.setdefault(name, []).append(seconds)
                if name in (PLAYBOOK, COMMAND):
                    check_report(output if name == COMMAND else (scratch / "report").read_text(), planted)
    medians = {name: statistics.median(each) for name, each in times.items()}
    print(f"{len(names) - 1} nodes and a head node, {FORKS} at a time; Muster found exactly the {len(planted)} faults")
    for name, each in times.items():
        print(f"  {name:<28}{medians[name]:>7.1f} s  ({min(each):.1f} to {max(each):.1f})")
    for name, other in ((PLAYBOOK, PING), (COMMAND, CLUSH)):
        print(f"  {name} takes {medians[name] / medians[other]:.2f} of the time of {other}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=50)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--slow", action="store_true", help="also run by-hand.yml, and with Mitogen if it is installed")
    parser.add_argument("--fleet", type=Path, metavar="DIR", help="use a running fleet's inventory.ini and drift.json")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        scratch, top = (Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2))
        if not options.fleet:
            stack.enter_context(fleet.running(Site(options.nodes, 8, os.cpu_count() or 1), top))
        compare(options.fleet or top, scratch, options.repeats, options.slow)


if __name__ == "__main__":
    main()
