"""Read a directory's entries from LDIF, or from the directory's server. No message quotes what was read."""

import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from muster.systems.access.model.users.groups import IS_CUT
from muster.user_text import encoding_of

Entry = tuple[str, dict[str, list[str]]]  # Attributes in lower case.

_SECONDS, _PAGE = 15, 500
_ACCOUNTS = (
    "(|(objectClass=posixAccount)(objectClass=person)(objectClass=posixGroup)(objectClass=groupOfNames)"
    "(objectClass=groupOfUniqueNames)(objectClass=group)(objectClass=ipaHBACRule)(objectClass=ipaHost)"
    "(objectClass=ipaHBACService))"
)


class Unusable(Exception):
    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


class Lookup(NamedTuple):
    uri: str
    base: str | None
    bind_dn: str | None
    password_file: str | None
    ca_file: str | None


def read_ldif(path: Path) -> Iterator[Entry]:
    import ldif

    class Parser(ldif.LDIFParser):  # type: ignore[misc]
        def _check_dn(self, dn: str | None, attr_value: str) -> None:
            """The library's pattern for a DN can take exponential time, and the model checks DNs anyway."""
            if dn is not None:
                raise ValueError

    def parse(record: list[bytes]) -> tuple[str | None, dict[str, list[Any]]]:
        # No URL scheme is allowed, so a value such as `:< file:///etc/shadow` is never fetched.
        return next(Parser(io.BytesIO(b"".join(record))).parse(), (None, {}))

    for start, record in _records(path):
        if _is_search_status(start, record):
            continue
        try:
            name, attributes = parse(record)
        except ValueError:
            raise Unusable("this line is not valid LDIF", start + _bad_line(record)) from None
        if attributes.get("changetype", ["add"]) != ["add"]:
            raise Unusable("this is a change to an entry, and an export has only entries", start)
        if name is not None:
            yield name, _lowered(attributes)


def _records(path: Path) -> Iterator[tuple[int, list[bytes]]]:
    """Each record with its first line's number. The library gives no line numbers, so it gets one at a time."""
    with path.open("rb") as file:
        record: list[bytes] = []
        number = 0
        with io.TextIOWrapper(file, encoding_of(file.peek()), "replace") as text:
            for number, line in enumerate(text, 1):
                if line.strip() or (record and line.startswith(" ")):
                    record.append(re.sub(r"\A(?i:dn):", "dn:", line).encode() if line[0] in "dD" else line.encode())
                elif record:
                    yield number - len(record), record
                    record = []
        if record:
            yield number + 1 - len(record), record


def _is_search_status(start: int, record: list[bytes]) -> bool:
    """Without -L, ldapsearch prints referrals and how each page ended."""
    if not next((line for line in record if line[:1] not in b"# "), b"").startswith((b"search:", b"ref:")):
        return False
    for index, line in enumerate(record):
        if re.match(rb"result: *[1-9]", line):
            raise Unusable("the search that made this export failed or was cut short", start + index)
    return True


def _bad_line(record: list[bytes]) -> int:
    """The index of the line that the library most likely refused."""
    has_dn = False
    for index, line in enumerate(record):
        if line[:1] in b"# " or line.startswith(b"version:"):
            continue
        is_last_piece = not b"".join(record[index + 1 : index + 2]).startswith(b" ")
        is_cut_short = b":: " in line and is_last_piece and len(line.partition(b"::")[2].strip()) % 4
        is_dn_misplaced = line.startswith(b"dn:") if has_dn else not line.startswith(b"dn:")
        if not re.match(rb"[\w;.=-]+:", line) or is_dn_misplaced or is_cut_short:
            return index
        has_dn = True
    return 0


def _lowered(attributes: Mapping[str, list[Any]]) -> dict[str, list[str]]:
    """Active Directory gives a long list in ranges, as `member;range=0-1499`. The last one ends in *."""
    merged: dict[str, list[str]] = {}
    ranges = []
    for written, values in attributes.items():
        name, _, part = written.lower().partition(";range=")
        ranges += [part] if part and name == "member" else []
        texts = map(_sid if name == "objectsid" else _text, values)
        merged.setdefault(name, []).extend(filter(None, texts))
    if ranges and not (any(each.startswith("0-") for each in ranges) and any(each.endswith("*") for each in ranges)):
        merged[IS_CUT] = ["true"]
    return merged


def _text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode("utf-8", "replace")


def _sid(value: str | bytes) -> str:
    from ldap3.protocol.formatters.formatters import format_sid

    data = value.encode() if isinstance(value, str) else value
    return _text(data if data.startswith(b"S-") else format_sid(data))


def look_up(lookup: Lookup, attributes: set[str]) -> Iterator[Entry]:
    """One bind and searches, on the one server that was named: no referral is followed."""
    import ssl

    import ldap3
    from ldap3.core.exceptions import LDAPException

    password = _password(lookup)
    try:
        tls = ldap3.Tls(validate=ssl.CERT_REQUIRED, ca_certs_file=lookup.ca_file)
        server = ldap3.Server(lookup.uri.rstrip("/"), tls=tls, get_info=ldap3.NONE, connect_timeout=_SECONDS)
        options = {"read_only": True, "auto_referrals": False, "check_names": False, "receive_timeout": _SECONDS}
        connection = ldap3.Connection(server, lookup.bind_dn, password, **options)
        connection.open()
        try:
            is_loopback = server.host in ("localhost", "127.0.0.1", "::1")
            if password and not server.ssl and not is_loopback and not connection.start_tls():
                raise Unusable("the server has no TLS, so the password was not sent")
            if not connection.bind():
                raise Unusable(f"the bind failed: {connection.result['description']}")
            yield from _search(connection, lookup.base or _default_base(connection), sorted({"cn", *attributes}))
        finally:
            connection.strategy.close()
    except (LDAPException, OSError) as error:
        raise Unusable(f"the lookup failed: {error}") from None


def _password(lookup: Lookup) -> str | None:
    if bool(lookup.bind_dn) != bool(lookup.password_file):
        raise Unusable("muster_directory_bind_dn and muster_directory_password_file go together")
    try:
        return lookup.password_file and Path(lookup.password_file).expanduser().read_text().rstrip("\r\n")
    except (OSError, UnicodeError):
        raise Unusable(f"the password file, {lookup.password_file}, can't be read as text") from None


def _default_base(connection: Any) -> str:
    connection.search("", "(objectClass=*)", "BASE", attributes=["defaultNamingContext", "namingContexts"])
    found = _lowered(connection.response[0]["raw_attributes"]) if connection.response else {}
    bases = found.get("defaultnamingcontext") or found.get("namingcontexts", [])
    if len(bases) != 1:
        raise Unusable("the server has no single naming context: set muster_directory_base")
    return bases[0]


def _search(connection: Any, base: str, attributes: list[str]) -> Iterator[Entry]:
    cookie = None
    while True:
        connection.search(base, _ACCOUNTS, attributes=attributes, paged_size=_PAGE, paged_cookie=cookie)
        if connection.result["result"]:  # A size limit too: part of a directory would give wrong answers.
            raise Unusable(f"the search failed: {connection.result['description']}")
        for found in connection.response:
            if found["type"] == "searchResEntry":
                yield found["dn"], _lowered({key: each or [] for key, each in found["raw_attributes"].items()})
        paging = connection.result.get("controls", {}).get("1.2.840.113556.1.4.319")
        if not (cookie := paging and paging["value"]["cookie"]):
            return
