"""Runs on the domain controller: put each configuration to real SSSD and pamtester. The last one is left running."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

PID = Path("/run/lab-sssd.pid")
PIPES = [Path("/var/lib/sss/pipes", name) for name in ("nss", "pam")]


def run(*command):
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)


def write(files):
    for path, text in files.items():
        Path(path).write_text(text)
        os.chown(path, 0, 0)
        os.chmod(path, 0o600 if path.startswith("/etc/sssd/") else 0o644)


def comes_true(is_ready):
    deadline = time.monotonic() + 60
    while not is_ready() and time.monotonic() < deadline:
        time.sleep(0.05)
    return is_ready()


def has_ended(pid):
    with contextlib.suppress(ChildProcessError):
        os.waitpid(pid, os.WNOHANG)
    return not Path(f"/proc/{pid}").exists()


def stop():
    if not PID.exists():
        return
    pid = int(PID.read_text())
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
    comes_true(lambda: has_ended(pid))
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


def start():
    for path in (*Path("/var/lib/sss/db").iterdir(), *Path("/var/lib/sss/mc").iterdir(), *PIPES):
        path.unlink(missing_ok=True)
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    sssd = subprocess.Popen(["sssd", "-i", "--logger=files"], start_new_session=True, **quiet)
    PID.write_text(str(sssd.pid))
    return comes_true(lambda: sssd.poll() is not None or all(map(Path.exists, PIPES))) and sssd.poll() is None


def restart(files):
    """On a machine that is short of processor time, a start may fail."""
    for _ in range(3):
        stop()
        write(files)
        if start():
            return
    sys.exit("SSSD did not start:\n" + Path("/var/log/sssd/sssd.log").read_text()[-2000:])


def has_shell(user):
    entry = run("getent", "passwd", user).stdout.strip()
    return bool(entry) and not entry.endswith(("/false", "/nologin"))


def ask(config):
    """sshd and su look the user up, ask PAM, and run the shell."""
    restart(config["files"])
    users = {user: has_shell(user) for user in config["users"]}
    for service, stack in config["stacks"]:
        write(stack)
        yield {
            user: works and not run("pamtester", service, user, "acct_mgmt").returncode for user, works in users.items()
        }


print(json.dumps([list(ask(config)) for config in json.loads(Path(sys.argv[1]).read_text())]))
