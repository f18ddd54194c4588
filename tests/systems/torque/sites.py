"""A healthy cluster on disk, for tests to break."""

import hashlib
import os
import shutil
from dataclasses import replace
from pathlib import Path

import yaml
from rules import seen

from muster.model.cluster import Cluster
from muster.plan.choose import Choice
from muster.plan.make import make_plan
from muster.plan.target import Run
from muster.plan.trees import apply_all
from muster.report.json_report import as_document
from muster.rules.engine import all_rules, judge
from muster.snapshot.digest_key import own_key
from muster.snapshot.job import Job
from muster.snapshot.records import Snapshot
from muster.snapshot.tree import read_tree
from muster.state import history

REPOSITORY = Path(__file__).resolve().parents[3]
HOME = "/var/spool/torque"
CONFIG, NODES, SERVER_NAME = f"{HOME}/mom_priv/config", f"{HOME}/server_priv/nodes", f"{HOME}/server_name"
HOSTS, EQUIV, MOUNTS = "/etc/hosts", "/etc/hosts.equiv", "/proc/mounts"
ADDRESSES = {"head": "192.0.2.1", "login": "192.0.2.2", **{f"n{i}": f"192.0.2.1{i}" for i in range(1, 6)}}
MOMS = "n1 n2 n3 n4 n5"
ALL = f"head login {MOMS}"
LOCAL_ROOT = "/dev/sda1 / ext4 rw 0 0\n"


class Site:
    """Each method takes host names separated by spaces."""

    def __init__(self, top):
        self.top = top
        self.live = {}
        self.job = None
        table = "".join(f"{address} {name}.site.test {name}\n" for name, address in ADDRESSES.items())
        for name, address in ADDRESSES.items():
            self.write(name, "/etc/hostname", f"{name}\n")
            self.write(name, "/etc/machine-id", hashlib.md5(name.encode()).hexdigest() + "\n")
            self.write(name, "/host.yml", f"addresses: [{address}]\ncpus: 16\nversions: {{torque: 6.1.3}}\n")
        self.write(ALL, HOSTS, f"127.0.0.1 localhost\n{table}")
        self.write(ALL, "/etc/nsswitch.conf", "passwd: files\nhosts: files\n")
        self.write(ALL, "/etc/passwd", "root:x:0:0::/root:/bin/sh\nuser1:x:1001:100::/home/user1:/bin/sh\n")
        self.write(ALL, SERVER_NAME, "head.site.test\n")
        self.write(ALL, MOUNTS, LOCAL_ROOT)
        self.append(f"login {MOMS}", MOUNTS, "head:/home /home nfs4 rw 0 0\n")
        self.write(f"login {MOMS}", "/etc/fstab", "head:/home /home nfs4 rw 0 0\n")
        self.write("head", "/etc/exports", "/home 192.0.2.0/24(rw)\n")
        self.write("head", NODES, "".join(f"{name} np=16\n" for name in MOMS.split()))
        self.write("head", EQUIV, "login.site.test\n")
        self.write(MOMS, CONFIG, "$pbsserver head.site.test\n$logevent 255\n$usecp *:/home /home\n")
        self.facts("head", qmgr="", groups=["servers"], modes={EQUIV: "0644 root:root"})
        self.facts("login", groups=["logins"])
        spools = {f"{HOME}/{name}": "1777 root:root" for name in ("spool", "undelivered")}
        self.facts(MOMS, groups=["compute"], modes={CONFIG: "0644 root:root", **spools})

    def path(self, host, path):
        return self.top / "hosts" / host / path.lstrip("/")

    def read(self, host, path):
        return self.path(host, path).read_bytes().decode()

    def write(self, hosts, path, text):
        for host in hosts.split():
            self.path(host, path).parent.mkdir(parents=True, exist_ok=True)
            self.path(host, path).write_bytes(text if isinstance(text, bytes) else text.encode())

    def append(self, hosts, path, text):
        for host in hosts.split():
            self.write(host, path, self.read(host, path) + text)

    def swap(self, hosts, path, old, new):
        for host in hosts.split():
            assert old in self.read(host, path)
            self.write(host, path, self.read(host, path).replace(old, new))

    def delete(self, hosts, path):
        for host in hosts.split():
            target = self.path(host, path)
            if target.is_dir():
                shutil.rmtree(target)
            else:
                target.unlink()

    def facts(self, hosts, **facts):
        """Set facts in host.yml. None removes a fact."""
        for host in hosts.split():
            merged = self._host_file(host) | facts
            self.write(
                host, "/host.yml", yaml.safe_dump({key: each for key, each in merged.items() if each is not None})
            )

    def mode(self, hosts, path, access):
        for host in hosts.split():
            self.facts(host, modes=self._host_file(host).get("modes", {}) | {path: access})

    def _host_file(self, host):
        return yaml.load(self.read(host, "/host.yml"), yaml.CSafeLoader)

    def version(self, version):
        self.facts(ALL, versions={"torque": version})

    def add_host(self, name, like, address):
        shutil.copytree(self.path(like, "/"), self.path(name, "/"))
        self.write(name, "/etc/hostname", f"{name}\n")
        self.write(name, "/etc/machine-id", hashlib.md5(name.encode()).hexdigest())
        self.facts(name, addresses=[address])
        self.append(
            " ".join(each.name for each in (self.top / "hosts").iterdir()),
            HOSTS,
            f"{address} {name}.site.test {name}\n",
        )

    def use_dns(self, hosts=ALL):
        self.write(hosts, "/etc/nsswitch.conf", "passwd: files\nhosts: files dns\n")
        self.write(hosts, HOSTS, "127.0.0.1 localhost\n")

    def pretend_live(self, host, daemons=None, modified=None, **facts):
        """Give a host the facts that only a running node has."""
        self.live[host] = (daemons or {}, modified, facts)

    def verdict(self):
        snapshot = read_tree(self.top)
        history.annotate(snapshot, None)
        for name, (daemons, modified, facts) in self.live.items():
            host = snapshot.hosts[name]
            host.root = None
            host.facts |= facts
            host.facts["torque"]["daemons"] = daemons
            host.files[CONFIG] = replace(host.files[CONFIG], modified=modified)
            for spool in ("spool", "undelivered"):
                host.files[f"{HOME}/{spool}"] = replace(host.files[f"{HOME}/{spool}"], kind="directory")
        return judge(Cluster(snapshot, self.job and Job("job.sh", self.job.encode())))

    def report(self, verdict=None):
        verdict = verdict or self.verdict()
        assert verdict.own_failed_rules == [], verdict.failed
        return as_document(verdict)

    def alarms(self, verdict=None):
        return [each for each in self.report(verdict)["findings"] if each["severity"] != "info"]

    def unknown(self):
        return [f"{' '.join(each['hosts'])}: {each['reason']}" for each in self.report()["unknown"]]

    def fires(self, rule, hosts, path, line=None, severity=None, fix=None):
        """Assert that this finding is the only alarm or, for advice, there is no alarm at all."""
        severity = severity or all_rules()[rule].severity
        verdict = self.verdict()
        found = self.alarms(verdict) or [each for each in self.report(verdict)["findings"] if each["rule"] == rule]
        places = [(each["rule"], each["severity"], each["hosts"], each["path"], each["line"]) for each in found]
        assert places == [(rule, severity, hosts.split(), path, line)], found
        assert fix in (None, found[0]["fix"]["class"])
        seen.note(seen.FIRED, rule)
        return found[0]

    def silent(self, rule):
        """Assert that the rule finds nothing, and that no other raises an alarm."""
        assert rule in all_rules()
        assert [each for each in self.report()["findings"] if each["rule"] == rule or each["severity"] != "info"] == []
        seen.note(seen.SILENT, rule)

    def plan(self, *approved):
        return make_plan(self.verdict(), Choice(approved))

    def fix(self, *approved):
        return self._fix(self.verdict(), approved)

    def _fix(self, verdict, approved):
        """Reading is most of a test's time, so the verdict's own records serve, unless they pretend to be live."""
        plan = make_plan(verdict, Choice(approved))
        assert plan.refused == {}
        records = {name: host.record for name, host in verdict.cluster.inventory.items()}
        is_on_disk = all(records[name].root for name in plan.hosts)
        return apply_all(plan, Snapshot(records) if is_on_disk else read_tree(self.top), Run(own_key()))

    def heals(self):
        """Assert that one approved run of `fix` leaves no alarm, and nothing for a second run to do."""
        assert [each.refused for each in self.fix("all") if not each.is_applied] == []
        repaired = self.verdict()
        assert self.alarms(repaired) == []
        assert self._fix(repaired, ["all"]) == []

    def contents(self):
        return {path: path.read_bytes() for path in self.top.rglob("*") if path.is_file()}

    def image(self):
        """Everything about the hosts' files and directories but their times."""
        return {
            path: (path.is_file() and path.read_bytes(), path.stat()[0], path.stat()[4:6], attributes_of(path))
            for path in (self.top / "hosts").rglob("*")
        }


def attributes_of(path):
    return {name: os.getxattr(path, name) for name in os.listxattr(path)}
