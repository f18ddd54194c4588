"""What a daemon does with the path, account or host that a setting names. The general rules test each use.

In each, `on` names the roles or daemons that make the use. If it is empty, all that read the file do.
`when` is given a function that looks up another setting's value, and says whether the use is made at all.
"""

from enum import Enum
from typing import Callable, NamedTuple, Optional, Tuple, Union

from .versions import Version

ROOT = "root"
EVERY_USER = "every user"
Condition = Callable[[Callable[[str], str]], bool]


class Node(Enum):
    """What must be at a path."""

    FILE = "file"  # Anything but a directory, so that /dev/null will do.
    DIRECTORY = "directory"
    PROGRAM = "program"
    ANYTHING = "anything"


class IfAbsent(Enum):
    FAILS = "fails"
    GOES_ON = "goes on"
    MAKES_IT = "makes it"  # In a directory that must be there.
    MAKES_PARENTS = "makes parents"  # As mkdir -p does.


class Holds(Enum):
    """What a file must hold. All but a keytab are in PEM form."""

    AUTHORITIES = "authorities"  # Certificates to trust, of which one must be valid.
    CERTIFICATE = "certificate"  # The daemon's own, which comes first.
    PRIVATE_KEY = "private key"
    KEYTAB = "keytab"


class Guard(NamedTuple):
    """A daemon's own check of owner and mode."""

    owners: Tuple[str, ...] = ()  # As `PathUse.user`. Empty: any.
    forbidden: int = 0  # Bits of the mode.
    required: int = 0
    spares_sticky: bool = False  # A directory with the sticky bit may be writable.
    trusted_gid_up_to: int = -1  # A group with so low an id may write.
    forbids_link: bool = False
    trusted_uid_up_to: int = -1  # A user with so low an id may own it too.
    trusted_group: str = ""  # This group, given by name or by number, may write.
    any_owner_with: int = 0  # Bits of the mode with which any owner will do.


class PathUse(NamedTuple):
    node: Node
    access: str = "r"  # Of r, w and x. A directory is always searched too.
    on: Tuple[str, ...] = ()
    user: str = ROOT  # An account, EVERY_USER, or a word that the system turns into one, such as a setting's name.
    if_absent: IfAbsent = IfAbsent.FAILS
    made_by: Optional[str] = None  # Who makes the path, and gives it to `user`. None: that user.
    guard: Optional[Guard] = None
    parents_guard: Optional[Guard] = None  # For every directory above the real path.
    holds_programs: bool = False  # Programs or libraries are run from this directory or file, so noexec matters.
    is_run_without_shell: bool = False  # A script then needs its #! line.
    is_run_by_root: bool = False  # `user` only tests the program, and root loads its libraries.
    own_mode: Optional[int] = None  # If the path is for this daemon alone: the mode that a repair may give it.
    is_fatal: bool = True  # A daemon, a job or a login fails. Otherwise a finding is a warning.
    symptom: str = ""
    when: Optional[Condition] = None
    holds: Optional[Holds] = None
    takes_passphrase: bool = False  # The daemon has a way to open a key that is encrypted.
    lacks_capabilities: bool = False  # Owners and modes then hold for root as for anyone.
    must_be_absolute: bool = False  # Otherwise a relative path is passed over.
    is_found_by_glob: bool = False  # Behind a directory that can't be searched, it is passed over: a warning.
    fatal_since: Version = ()  # On an earlier or unknown release, a finding is a warning.
    # If the path itself is denied, the daemon still runs while all of these files are there. None: it never does.
    goes_on_with: Optional[Tuple[str, ...]] = None


class AccountUse(NamedTuple):
    on: Tuple[str, ...] = ()
    is_group: bool = False
    has_one_id: bool = False  # The hosts of one installation must give it the same number.
    is_fatal: bool = True
    symptom: str = ""
    when: Optional[Condition] = None


class HostUse(NamedTuple):
    """A host to connect to. Several names in one value stand in for each other."""

    on: Tuple[str, ...] = ()
    served_by: str = ""  # The daemon that must be there, where the system can tell: see `DaemonSystem.serves`.
    port: str = ""  # The setting that gives the port.
    is_fatal: bool = True
    symptom: str = ""
    when: Optional[Condition] = None


Use = Union[PathUse, AccountUse, HostUse]
