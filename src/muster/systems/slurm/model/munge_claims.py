"""What munged needs of a host, and the socket by which Slurm reaches it."""

import re
from collections.abc import Iterator, Sequence

from muster.formats import mounts
from muster.formats.slurm import munged, needs
from muster.formats.slurm.machine_settings import COMMANDS, SLURM_USER, SLURMCTLD, SLURMD, SLURMDBD, is_plugin
from muster.formats.slurm.needs import Need
from muster.formats.uses import EVERY_USER, IfAbsent, Node, PathUse
from muster.model.claims import Claim
from muster.model.settings import Written
from muster.systems.slurm.messages import NO_MUNGE
from muster.systems.slurm.model.reading import SLURM, Reading
from muster.systems.slurm.model.setup import Munge, Setup

_SOCKET = PathUse(Node.FILE, "", (SLURMCTLD, SLURMD, SLURMDBD, COMMANDS), must_be_absolute=True, symptom=NO_MUNGE)


def claims_for(setup: Setup, readings: Sequence[Reading]) -> Iterator[Claim[PathUse]]:
    munge = setup.munge
    readings = [each for each in readings if needs.is_munge(each.written("AuthType"))]
    if munge is None or not setup.needs_munged:
        return
    yield from _of_munged(setup, munge)
    for reading in readings:
        yield from _sockets(munge, reading)
        users = {COMMANDS: EVERY_USER, SLURMCTLD: SLURM_USER, SLURMDBD: SLURM_USER}
        wanted = (Need(PathUse(Node.FILE, on=(on,), user=user), munge.library or "") for on, user in users.items())
        yield from reading.claims_of(wanted, "munge")


def _of_munged(setup: Setup, munge: Munge) -> Iterator[Claim[PathUse]]:
    options = dict(munge.options)
    for use, path, option, _ in munged.needs(options, munge.key, munge.user, munge.is_packaged):
        # An init script makes the directory in /run. A copy of Slurm's files need not show munge's.
        is_made_at_start = not munge.has_unit and mounts.is_within(_in_run(path), "/run")
        is_unshown = setup.is_copy and not munge.is_shown and not option
        if is_made_at_start or is_unshown:
            use = use._replace(if_absent=IfAbsent.GOES_ON)
        if path.startswith("/"):
            yield Claim(use, (path,), "munged", Written(option, options[option], "") if option else None)
    if not setup.is_copy:
        yield Claim(
            PathUse(Node.DIRECTORY, "x", user=munge.user, if_absent=IfAbsent.GOES_ON), (munged.DEVICES,), "munged"
        )
    if munge.library:
        yield Claim(PathUse(Node.FILE, user=munge.user), (munge.library,), "munge")


def _sockets(munge: Munge, reading: Reading) -> Iterator[Claim[PathUse]]:
    """munged makes its own socket. Any other must be a second munged's, and be there."""
    own = _in_run(dict(munge.options).get("--socket", munged.SOCKET))
    named = needs.munge_socket(reading.written("AuthInfo"))
    if _in_run(named or munged.SOCKET) != own and (named or munge.is_packaged):
        yield from reading.claims_of([Need(_SOCKET, named or munged.SOCKET, "AuthInfo")], SLURM)
    written = reading.written("AccountingStoragePass")
    if not written or not is_plugin("AccountingStorageType", "slurmdbd")(reading.value_of):
        return
    named = needs.munge_socket(written) if written.startswith("/") else "hidden"
    if _in_run(named) != own:
        shown = "" if written.startswith("/") else "a munge socket"
        yield from reading.claims_of([Need(_SOCKET._replace(on=(SLURMCTLD,)), named, "AccountingStoragePass", shown)])


def _in_run(path: str) -> str:
    return re.sub("^/var/run/", "/run/", mounts.normal(path))
