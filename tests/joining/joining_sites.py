"""Add blank and cloned nodes to the healthy sites, and bring them in as a user does."""

import json
import shutil

import yaml


def wipe(site, host, *paths):
    for path in paths:
        site.delete(host, path)
    modes = yaml.safe_load(site.read(host, "/host.yml")).get("modes", {})
    site.facts(host, modes={path: each for path, each in modes.items() if not path.startswith(paths)})


def clone(site, name, of, address):
    """A copy with an address of its own, that no host knows."""
    shutil.copytree(site.path(of, "/"), site.path(name, "/"))
    site.facts(name, addresses=[address])


def blank(site, name, like, address, *lacking):
    clone(site, name, like, address)
    site.write(name, "/etc/hostname", f"{name}\n")
    site.write(name, "/etc/machine-id", name.encode().hex().ljust(32, "0") + "\n")
    site.write(name, "/etc/hosts", "127.0.0.1 localhost\n")
    wipe(site, name, *lacking)


def options(**variables):
    return ["-e", json.dumps({name: str(value) for name, value in variables.items()})] if variables else []


def findings(muster, site, **variables):
    found = json.loads(muster("check", site.top, "--format", "json", *options(**variables))[1])["findings"]
    return {each["rule"]: each for each in found}


def joins(muster, site, hosts, **variables):
    """Assert that one run makes the hosts ready, that a second does nothing, and that a rollback restores each byte."""
    before = site.image()
    assert muster("ready", hosts, site.top)[0] == 1
    status, output, errors = muster("fix", site.top, "--apply", "--approve", "all", *options(**variables))
    assert (status, errors) == (0, ""), output
    assert site.alarms() == []
    assert muster("ready", hosts, site.top)[0] == 0
    repaired = site.top.with_name("repaired")
    shutil.copytree(site.top, repaired, symlinks=True)
    assert "Nothing was repaired" in muster("fix", site.top, "--apply", "--approve", "all", *options(**variables))[1]
    assert muster("rollback", "last", site.top)[0] == 0
    assert site.image() == before
    site.top = repaired
    return output
