"""The directory's users and groups, from an export or a lookup, with only the attributes that access depends on."""

import json
import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from muster.failure import MusterError
from muster.formats import lines
from muster.node.root import Root
from muster.snapshot.attachments import Attacher, Fetched
from muster.snapshot.records import Snapshot
from muster.systems.access import variables
from muster.systems.access.attachments.directory_sources import Entry, Lookup, Unusable, look_up, read_ldif
from muster.systems.access.model.users.groups import IS_CUT
from muster.variables.schema import Variable

NAME, IN_A_TREE = "directory", "directory.ldif"
LARGEST_EXPORT = 512 * 1024 * 1024

_ALWAYS = """objectclass uid samaccountname uidnumber gidnumber loginshell memberof
    member uniquemember memberuid shadowexpire host authorizedservice nisnetgrouptriple membernisnetgroup"""
_OF_ACTIVE_DIRECTORY = "objectsid primarygroupid grouptype useraccountcontrol accountexpires"
_OF_FREEIPA = """nsaccountlock fqdn ipaenabledflag accessruletype
    usercategory memberuser hostcategory memberhost servicecategory memberservice"""
_HBAC_CLASSES = frozenset({"ipahbacrule", "ipahbacservice", "ipahbacservicegroup", "ipahost", "ipahostgroup"})
# FreeIPA keeps a second copy of each account in the first, and those who have left or not yet come in the other.
_NO_ACCOUNTS = ("cn=compat", "cn=provisioning")
_NEVER = re.compile(r"passw|secret|key|hash|unicodepwd|pwdhistory|credential|token|otp|pkcs|krb.*data|dbcspwd")
_IN_A_FILTER = re.compile(r"(?:^|[(=?])\s*([a-z][a-z0-9-]*)(?=[~<>]?=|:[0-9.]+:=)")
_MAPPED = re.compile(
    r"ldap_(?:user_(?:name|authorized_\w+|shadow_expire|shell|[ug]id_number|ad_\w+)|group_name|ns_account_lock)"
    r"\W+([a-z][a-z0-9-]*)"
)


def fetch(snapshot: Snapshot, top: Path | None) -> Fetched | None:
    export, uri = _variable(snapshot, variables.LDIF), _variable(snapshot, variables.URI)
    if export and uri:
        raise MusterError(f"set {variables.LDIF.name} or {variables.URI.name}, and not both")
    if not (export or uri or (top and os.path.lexists(top / IN_A_TREE))):
        return None
    source, wanted = export or uri or IN_A_TREE, _wanted(snapshot)
    try:
        if uri:
            given = (variables.BASE, variables.BIND_DN, variables.PASSWORD_FILE, variables.CA_FILE)
            return Fetched(
                source, _packed(look_up(Lookup(uri, *(_variable(snapshot, v) for v in given)), wanted), wanted)
            )
        path = os.path.expanduser(export) if export else Root(str(top)).real("/" + IN_A_TREE)
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST_EXPORT:
            raise Unusable(f"it is not a regular file of at most {LARGEST_EXPORT >> 20} MiB")
        return Fetched(source, _packed(read_ldif(Path(path)), wanted))
    except OSError as error:
        if export:
            return Fetched(source, error=f"{variables.LDIF.name} is {export}, which can't be read: {error.strerror}")
        return Fetched(source, error=f"{source}: {error.strerror}")
    except Unusable as error:
        place = f"{source}:{error.line}" if error.line else source
        return Fetched(source, error=f"{place}: {error}")


def _variable(snapshot: Snapshot, variable: Variable) -> str | None:
    hosts = (host for host in snapshot.hosts.values() if not host.is_remembered)
    values: set[str] = {host.variables[variable.name] for host in hosts if variable.name in host.variables}
    if len(values) > 1:
        raise MusterError(f"{variable.name} differs between hosts, and Muster takes one directory for a run")
    return values.pop() if values else None


def _wanted(snapshot: Snapshot) -> set[str]:
    """The usual attributes, and those that a filter of this cluster tests."""
    hosts = snapshot.hosts.values()
    digests = {file.content for host in hosts for path, file in host.files.items() if path.startswith("/etc/sssd/")}
    texts = {text for each in digests if each for text in lines.decode(snapshot.contents[each]).splitlines()}
    for host in hosts:
        texts.add(f"filter={host.variables.get(variables.ACCESS_FILTER.name, '')}")
        texts.update(f"{key}={value}" for key, value in host.variables.get(variables.SETTINGS.name, {}).items())
    named = {
        name for text in texts if re.search("filter|[?]", text.lower()) for name in _IN_A_FILTER.findall(text.lower())
    }
    named.update(name for text in texts for name in _MAPPED.findall(text.lower()))
    usual = f"{_ALWAYS} rhost {_OF_ACTIVE_DIRECTORY} {_OF_FREEIPA}".split()
    return {*usual, *(name for name in named if not _NEVER.search(name))}


def _packed(entries: Iterable[Entry], wanted: set[str]) -> bytes:
    users, groups, hbac = [], [], []
    wanted = wanted | {IS_CUT}
    for name, attributes in entries:
        classes = " ".join(attributes.get("objectclass", [])).lower()
        kept: dict[str, Any] = {key: values for key, values in attributes.items() if key in wanted and values}
        if not _HBAC_CLASSES.isdisjoint(classes.split()):
            hbac.append(kept | {"dn": [name], "cn": attributes.get("cn", [])})
        elif "group" in classes and "posixaccount" not in classes:
            groups.append(kept | {"dn": [name], "cn": attributes.get("cn", [])})
        elif kept.keys() & {"uid", "samaccountname"} and "computer" not in classes:
            users.append(kept | {"dn": [name]})
    if any(",cn=accounts," in each["dn"][0].lower() for each in users):
        users = [each for each in users if not any(f",{part}," in each["dn"][0].lower() for part in _NO_ACCOUNTS)]
    if not users:
        raise Unusable("it has no users")
    return json.dumps({"users": users, "groups": groups, "hbac": hbac}, indent=0, sort_keys=True).encode()


DIRECTORY = Attacher(NAME, fetch)
