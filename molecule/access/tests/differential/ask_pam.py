"""Runs on a node that may be wrecked: start slapd, then put each configuration to real SSSD and pamtester."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

SLAPD_CONF = """\
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
include {top}/nis.schema
modulepath /usr/lib/ldap
moduleload back_mdb
moduleload memberof
attributetype ( 1.3.6.1.4.1.5322.17.2.1 NAME 'authorizedService' EQUALITY caseIgnoreMatch
  SYNTAX 1.3.6.1.4.1.1466.115.121.1.15 )
database mdb
suffix {base}
rootdn {base}
rootpw lab
directory {top}
overlay memberof
"""


def succeeds(*command):
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60).returncode == 0


def write(files):
    for path, (text, mode) in files.items():
        Path(path).write_bytes(text.encode())
        os.chown(path, 0, 0)
        os.chmod(path, mode)


def wait_until(is_ready, seconds):
    deadline = time.monotonic() + seconds
    while not is_ready() and time.monotonic() < deadline:
        time.sleep(0.05)


def start_directory(order, top):
    # As in rfc2307bis, so that a group can have both kinds of member.
    schema = Path("/etc/ldap/schema/nis.schema").read_text()
    before, name, after = schema.partition("NAME 'posixGroup'")
    (top / "nis.schema").write_text(before + name + after.replace("STRUCTURAL", "AUXILIARY", 1))
    (top / "slapd.conf").write_text(SLAPD_CONF.format(top=top, base=order["base"]))
    slapd = subprocess.Popen(["slapd", "-d0", "-f", top / "slapd.conf", "-h", order["uri"]], stdout=subprocess.DEVNULL)
    client = ["-x", "-H", order["uri"], "-D", order["base"], "-w", "lab"]
    wait_until(lambda: succeeds("ldapwhoami", *client), 20)
    subprocess.run(["ldapadd", *client], input=order["ldif"], text=True, stdout=subprocess.DEVNULL, check=True)
    return slapd, subprocess.check_output(["ldapsearch", *client, "-b", order["base"], "*", "memberOf"], text=True)


def ask(config, users):
    subprocess.run(
        "rm -f /etc/sssd/conf.d/* /var/lib/sss/db/* /var/lib/sss/mc/* /var/lib/sss/pipes/[np][sa][sm]", shell=True
    )
    write(config["files"])
    sssd = subprocess.Popen(["sssd", "-i", "--logger=stderr"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        pipes = [Path("/var/lib/sss/pipes", name) for name in ("nss", "pam")]
        wait_until(lambda: sssd.poll() is not None or all(map(Path.exists, pipes)), 12)
        known = {user: succeeds("getent", "passwd", user) for user in users}
        for service, files in config["stacks"]:
            write(files)
            origin = ["-I", "rhost=127.0.0.1"] * (service == "sshd")
            yield {user: [succeeds("pamtester", *origin, service, user, "acct_mgmt"), known[user]] for user in users}
    finally:
        sssd.terminate()
        sssd.wait()


def main():
    order, top = (
        json.loads(Path(sys.argv[1]).read_text()),
        Path(subprocess.check_output(["mktemp", "-d"], text=True).strip()),
    )
    succeeds("systemctl", "stop", "sssd", "sssd-*.socket")
    succeeds("groupadd", "wheelers")
    succeeds("useradd", "--uid", "1500", "--groups", "wheelers", "loc")
    slapd, export = start_directory(order, top)
    try:
        answers = [list(ask(config, order["users"])) for config in order["configs"]]
    finally:
        slapd.terminate()
    files = {path: Path(path).read_text() for path in ("/etc/passwd", "/etc/group", "/etc/nsswitch.conf")}
    version = subprocess.check_output(["sssd", "--version"], text=True).strip()
    print(json.dumps({"answers": answers, "export": export, "files": files, "version": version}))


main()
