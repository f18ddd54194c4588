"""The running containers, seen through Podman so that no answer depends on SSH, sudo or Muster."""

import subprocess
from pathlib import Path

import testinfra
import yaml
from testinfra.host import Host

RUSEROK = """
import ctypes, sys
client, user = (word.encode() for word in sys.argv[1:])
print(ctypes.CDLL("libc.so.6").ruserok(client, 0, user, user))
"""

# A file's ctime moves on any write, and a directory's when a file is made there, even if it is removed again.
FINGERPRINT = r"hostname && find {} -printf '%p %y %m %U:%G %i %s %C@\n'"


class Cluster:
    """The nodes that create.yml started. `cluster[name]` is a testinfra host, with root's rights."""

    def __init__(self, scenario: str, directory: Path, inventory: str = "inventory/cluster.yml") -> None:
        self.scenario, self.directory = scenario, directory
        self.inventory = directory / inventory
        self._ssh_config = directory / "ssh_config"
        groups = yaml.safe_load(self.inventory.read_text())["cluster"]["children"]
        self.addresses: dict[str, str] = {
            name: host["ansible_host"] for group in groups.values() for name, host in group["hosts"].items()
        }
        self.names = sorted(self.addresses)

    def __getitem__(self, name: str) -> Host:
        return testinfra.get_host(f"podman://{self.container(name)}")

    def container(self, name: str) -> str:
        return f"muster-{self.scenario}-{name}"

    def wait_until(self, command: str, *, on: str, seconds: int = 90) -> None:
        self[on].check_output("timeout %s sh -c %s", str(seconds), f"until {command}; do sleep 0.3; done")

    def ssh(
        self, name: str, command: str, *, terminal: bool = False, user: str | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Run a command as the inventory's user, or as another who has the same key."""
        argv = [
            "ssh",
            "-F",
            str(self._ssh_config),
            "-tt" if terminal else "-T",
            f"{user}@{name}" if user else name,
            command,
        ]
        return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60, check=False)

    def read(self, path: str, *, on: str) -> str:
        """A file's text. testinfra's file module would first spend a second on telling which system the node runs."""
        return self[on].run_expect([0], "cat %s", path).stdout

    def resolve(self, name: str, *, on: str) -> list[str]:
        """The addresses that a node's own resolver gives for a name, first choice first."""
        answer = self[on].check_output("getent ahostsv4 %s", name)
        return list(dict.fromkeys(line.split()[0] for line in answer.splitlines()))

    def ruserok(self, client: str, user: str, *, on: str) -> bool:
        """Whether glibc on a node trusts a user from a client, which is what pbs_server asks of a submission."""
        return self[on].check_output("python3 -I -B -c %s %s %s", RUSEROK, client, user) == "0"

    def fingerprint(self, tops: str = "/etc /root /var/lib /var/spool") -> set[str]:
        """A line per hostname and per file, which differs after any change to it."""
        command = FINGERPRINT.format(tops)
        return {f"{name}: {line}" for name in self.names for line in self[name].check_output(command).splitlines()}
