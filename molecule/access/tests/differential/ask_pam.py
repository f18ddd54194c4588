"""Runs on a node that may be wrecked: start slapd, then put each configuration to real SSSD and pamtester."""

import json
import os
import socket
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


KEY, PORT = "/root/differential-key", "2299"


def succeeds(*command, typed=b""):
    return subprocess.run(command, input=typed, capture_output=True, timeout=60).returncode == 0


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


def has_shell(user):
    entry = subprocess.run(["getent", "passwd", user], capture_output=True, text=True, timeout=60).stdout.strip()
    return bool(entry) and not entry.endswith(("/false", "/nologin"))


def ask_pamtester(service, user, is_known, has_other_stacks):
    """sshd and su look the user up before they ask PAM. A login by key does not run the auth stack."""
    command = ["pamtester", *["-I", "rhost=127.0.0.1"] * (service == "sshd"), service, user]
    answers = {"account": succeeds(*command, "acct_mgmt")}
    answers["whole"] = answers["account"] and is_known
    if has_other_stacks and answers["whole"]:
        answers["whole"] = succeeds(*command, *["authenticate"] * (service != "sshd"), "open_session")
    if has_other_stacks and service == "sshd":
        answers["password"] = succeeds(*command, "authenticate", typed=b"lab\n" * 4)
    return answers


def log_in(users):
    """Ask a real sshd, on loopback, whether it runs a command for each user."""
    options = [f"HostKey={KEY}", "AuthorizedKeysFile=/etc/ssh/keys", "StrictModes=no", "PidFile=none", "UseDNS=no"]
    command = ["/usr/sbin/sshd", "-De", f"-oListenAddress=127.0.0.1:{PORT}", *(f"-o{each}" for each in options)]
    client = ["ssh", "-F/dev/null", f"-i{KEY}", f"-p{PORT}", "-oBatchMode=yes", "-oKexAlgorithms=curve25519-sha256"]
    client += ["-oStrictHostKeyChecking=no", "-oUserKnownHostsFile=/dev/null"]
    with subprocess.Popen([*command, "-oPerSourcePenalties=no"], stderr=subprocess.PIPE) as sshd:
        try:
            assert b"listening" in (said := sshd.stderr.readline()), said
            return {user: {"whole": _runs_command([*client, f"{user}@127.0.0.1"])} for user in users}
        finally:
            sshd.terminate()


def _runs_command(ssh):
    return subprocess.run([*ssh, "echo in"], input=b"", capture_output=True, timeout=60).stdout.endswith(b"in\n")


def prepare_host(order):
    succeeds("systemctl", "stop", "sssd", "sssd-*.socket")
    succeeds("groupadd", "wheelers")
    succeeds("useradd", "--uid", "1500", "--groups", "wheelers", "loc")
    succeeds("chpasswd", "--crypt-method", "SHA512", typed=b"loc:lab\nroot:lab\n")
    succeeds("sed", "-i", "s/^netgroup:.*/netgroup: files sss/", "/etc/nsswitch.conf")
    succeeds("ssh-keygen", "-t", "ed25519", "-N", "", "-f", KEY)
    Path("/run/sshd").mkdir(exist_ok=True)
    write({"/etc/netgroup": (order["netgroups"], 0o644), "/etc/ssh/keys": (Path(f"{KEY}.pub").read_text(), 0o644)})


def ask(config, users):
    subprocess.run(
        "rm -f /etc/sssd/conf.d/* /var/lib/sss/db/* /var/lib/sss/mc/* /var/lib/sss/pipes/[np][sa][sm]", shell=True
    )
    write(config["files"])
    sssd = subprocess.Popen(["sssd", "-i", "--logger=stderr"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        pipes = [Path("/var/lib/sss/pipes", name) for name in ("nss", "pam")]
        wait_until(lambda: sssd.poll() is not None or all(map(Path.exists, pipes)), 12)
        if sssd.poll() is not None and not pipes[1].exists():
            # As on a node where SSSD has run before. With no socket at all, pam_sss takes every user for unknown.
            with socket.socket(socket.AF_UNIX) as left_behind:
                left_behind.bind(str(pipes[1]))
        known = {user: has_shell(user) for user in users}
        known[users[0]] = has_shell(users[0])  # On a busy machine, the first lookup after SSSD's start may fail.
        for service, files in config["stacks"]:
            write(files)
            if "/etc/ssh/sshd_config" in files:
                yield log_in(users)
            else:
                is_whole = "/etc/pam.d/system-auth" in files
                yield {user: ask_pamtester(service, user, known[user], is_whole) for user in users}
    finally:
        sssd.terminate()
        sssd.wait()


def main():
    order, top = (
        json.loads(Path(sys.argv[1]).read_text()),
        Path(subprocess.check_output(["mktemp", "-d"], text=True).strip()),
    )
    prepare_host(order)
    slapd, export = start_directory(order, top)
    try:
        answers = [list(ask(config, order["users"])) for config in order["configs"]]
    finally:
        slapd.terminate()
    shown = ("passwd", "group", "nsswitch.conf", "netgroup", "security/time.conf")
    files = {f"/etc/{name}": Path("/etc", name).read_text() for name in shown}
    files |= {"/etc/hostname": os.uname().nodename, "/etc/selinux/config": "SELINUX=disabled\n"}
    modules = [each.name for each in Path("/usr/lib").glob("*/security/*.so")]
    version = subprocess.check_output(["sssd", "--version"], text=True).strip()
    print(json.dumps({"answers": answers, "export": export, "files": files, "version": version, "modules": modules}))


main()
