"""What every scenario asks of a blank node and a copy, before and after they join."""

import base64
import json
import subprocess
from pathlib import Path

from lab.cluster import Cluster
from lab.product import Outcome, run


def readiness(cluster: Cluster, hosts: list[str], *options: str) -> tuple[int, dict[str, list[str]]]:
    """The exit code of `muster ready`, and each host's state followed by those of its test jobs."""
    done = run("muster", "ready", ",".join(hosts), "-i", cluster.inventory, "--format", "json", *options)
    told = json.loads(done.stdout)["hosts"]
    return done.status, {each["name"]: [each["state"], *(job["state"] for job in each["jobs"])] for each in told}


def assert_each_is_itself(cluster: Cluster) -> None:
    identities = [cluster[name].check_output("hostname; cat /etc/machine-id").split() for name in cluster.names]
    assert [hostname for hostname, _ in identities] == cluster.names
    assert len({machine_id for _, machine_id in identities}) == len(identities)


class Vault:
    """Secrets on the controller."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        (directory / "vault-password").write_text("the lab's vault\n")

    def keep(self, name: str, data: bytes, *, is_encrypted: bool) -> Path:
        path = self._directory / name
        path.write_bytes(data)
        if is_encrypted:
            assert self.run("ansible-vault", "encrypt", path).status == 0
        return path

    def run(self, *argv: str | Path) -> Outcome:
        return run("env", f"ANSIBLE_VAULT_PASSWORD_FILE={self._directory / 'vault-password'}", *argv)


def bytes_of(cluster: Cluster, path: str, *, on: str) -> bytes:
    command = ["podman", "exec", cluster.container(on), "cat", path]
    return subprocess.run(command, capture_output=True, check=True).stdout


def leaks(secret: bytes, outcome: Outcome, cluster: Cluster) -> list[str]:
    """Where a secret can be found, as it is or encoded: in a command's output, or in what the controller keeps."""
    kept = {str(path): path.read_bytes() for path in (cluster.directory / "state").rglob("*") if path.is_file()}
    assert kept, "the run has left no history"
    texts = {"the output": (outcome.stdout + outcome.stderr).encode(), **kept}
    forms = (secret, base64.b64encode(secret).rstrip(b"="), secret.hex().encode())
    return [name for name, text in texts.items() if any(form in text for form in forms)]
