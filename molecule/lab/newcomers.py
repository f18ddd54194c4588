"""Start two more nodes in a running scenario, of which no other host knows."""

import ipaddress
import json
import subprocess

import yaml

from lab.cluster import Cluster

_INVENTORY = "with-newcomers.yml"
_HOST_KEY = "/etc/ssh/ssh_host_ed25519_key.pub"
_HAS_SYSTEMD = "test -d /run/systemd/system"


def add(cluster: Cluster, *, like: str, blank: str, copy: str) -> Cluster:
    """The cluster with both, in the group of the node that they are `like`. Nodes of those names are replaced.

    The blank one has the packages, the SSH keys, and a name, machine-id and munge key of its own. The copy has all of
    the node's files, its hostname and machine-id among them, and starts the daemons that run there.
    """
    last = max(map(ipaddress.ip_address, cluster.addresses.values()))
    addresses = {blank: str(last + 1), copy: str(last + 2)}
    _podman("rm", "--force", "--ignore", "--time=0", *map(cluster.container, addresses))
    original = json.loads(_podman("inspect", cluster.container(like)))[0]["Config"]["CreateCommand"]
    label = original[original.index("--label") + 1]
    image = _podman("commit", "--quiet", "--change", f"LABEL {label}", cluster.container(like)).strip()
    _start(original, cluster.container(blank), addresses[blank], blank, "--env=LAB_BLANK=1", original[-4])
    _start(original, cluster.container(copy), addresses[copy], like, image)

    grown = _with_hosts(cluster, like, addresses)
    for name, address in addresses.items():
        grown.wait_until("ss -Hltn sport = :22 | grep -q .", on=name)
        _append(cluster, "known_hosts", f"{address} {grown.read(_HOST_KEY, on=name)}")
        _append(cluster, "ssh_config", f"Host {name}\n    HostName {address}\n")
    _podman("cp", f"{cluster.container(like)}:/etc/ssh/authorized_keys", f"{cluster.container(blank)}:/etc/ssh/")
    if cluster[like].run(_HAS_SYSTEMD).succeeded:
        # The lab starts its daemons by hand, so that each node can have them all installed.
        running = cluster[like].check_output("systemctl list-units --type=service --state=running --plain --no-legend")
        units = [line.split()[0] for line in running.splitlines() if "@" not in line.split()[0]]
        grown[copy].check_output("systemctl is-system-running --wait; systemctl start --no-block " + " ".join(units))
    return grown


def _start(original: list[str], name: str, address: str, hostname: str, *options_and_image: str) -> None:
    """Repeat the command that create.yml started a node with. It ends in the image, and `sh -c SCRIPT`."""
    options, boot = original[1:-4], original[-3:]
    for option, value in (("--name", name), ("--ip", address), ("--hostname", hostname)):
        options[options.index(option) + 1] = value
    _podman(*options, *options_and_image, *boot)


def _with_hosts(cluster: Cluster, like: str, addresses: dict[str, str]) -> Cluster:
    inventory = yaml.safe_load(cluster.inventory.read_text())
    (group,) = (each for each in inventory["cluster"]["children"].values() if like in each["hosts"])
    group["hosts"] |= {name: {"ansible_host": address} for name, address in addresses.items()}
    (cluster.directory / _INVENTORY).write_text(yaml.safe_dump(inventory))
    return Cluster(cluster.scenario, cluster.directory, _INVENTORY)


def _append(cluster: Cluster, name: str, text: str) -> None:
    with (cluster.directory / name).open("a") as file:
        file.write(text)


def _podman(*arguments: str) -> str:
    done = subprocess.run(["podman", *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout
