"""An LDAP filter, as SSSD hands one to the server."""

import glob
import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from muster.systems.access.model.users import dn, traits
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, Condition, all_of, any_of, has, unknown
from muster.systems.access.model.users.traits import Match

LONGEST, DEEPEST, MOST_CLAUSES = 100_000, 50, 200

# Active Directory's matching rules.
_IN_CHAIN, _ALL_BITS, _ANY_BIT = (f"other 1.2.840.113556.1.4.{number} False" for number in (1941, 803, 804))

_ATTRIBUTE = r"[A-Za-z0-9][A-Za-z0-9.;-]*"
_PLAIN = re.compile(rf"\(({_ATTRIBUTE})=([^()*\\]+)\)")
_ITEM = re.compile(r"\(\s*([^()&|!\s][^()]*)\)")
_LEFT_SIDE = re.compile(rf"({_ATTRIBUTE}[~<>]?|({_ATTRIBUTE})?(:{_ATTRIBUTE})*:)=")


class Invalid(Exception):
    """libldap refuses the filter, so the access check fails for everyone."""


class Clause(NamedTuple):
    operator: str  # &, |, ! or, for a test, =, like, >=, <= or other.
    parts: tuple["Clause", ...] = ()
    attribute: str = ""
    value: str = ""


def wrapped(text: str) -> str:
    return text if text.startswith("(") else f"({text})"


def problem(text: str) -> str | None:
    try:
        _parse(wrapped(text))
    except Invalid as error:
        return str(error)
    return None


@cache
def condition(text: str) -> Condition:
    try:
        clause = _parse(wrapped(text))
    except Invalid:
        return NOBODY
    if clause is None or _size(clause) > MOST_CLAUSES:
        return unknown("the access filter is too long or too deeply nested to work through", text)
    return _outcomes(clause)[0]


@cache
def _parse(text: str) -> Clause | None:
    """The filter's clauses, or None if it is too long or too deep."""
    if plain := _PLAIN.fullmatch(text):  # The usual filter, which is not worth the library's time to import.
        return Clause("=", (), plain[1].lower(), plain[2].strip())
    if len(text) > LONGEST or _check_syntax(text) > DEEPEST:
        return None
    return by_library(text)


def _check_syntax(text: str) -> int:
    """Refuse what libldap refuses and ldap3 lets pass, and give the depth."""
    depth = deepest = 0
    for piece in re.findall(r"[()]|[^()]+", re.sub(r"\\[()*\\]", "", text)):
        if depth == 0 and piece != "(" and piece.strip():
            raise Invalid("it has a ) too many" if piece == ")" else "text follows its last parenthesis")
        depth += {"(": 1, ")": -1}.get(piece, 0)
        deepest = max(deepest, depth)
    if depth:
        raise Invalid("a ( is never closed")
    for item in _ITEM.findall(text):
        if not _LEFT_SIDE.match(item):
            raise Invalid("each test must be (attribute=value), with no quote or space before the =")
        if "\\" in re.sub(r"\\([0-9A-Fa-f]{2}|[*\\]|\Z)", "", item):
            raise Invalid("a backslash must be followed by two hexadecimal digits")
    return deepest


def by_library(text: str) -> Clause:
    from ldap3.core.exceptions import LDAPException
    from ldap3.operation import search

    def value_of(data: bytes) -> str:
        return dn.unescape(data.decode("utf-8", "replace"))

    def convert(node: search.FilterNode) -> Clause:
        if operator := {search.AND: "&", search.OR: "|", search.NOT: "!"}.get(node.tag):
            if operator == "!" and len(node.elements) != 1:
                raise Invalid("a ! takes one test")
            return Clause(operator, tuple(map(convert, node.elements)))
        test = node.assertion
        attribute = f"{test['attr']}".lower()
        if node.tag in (search.MATCH_SUBSTRING, search.MATCH_PRESENT):
            pieces = [test.get("initial", b""), *test.get("any", []), test.get("final", b"")]
            return Clause("like", (), attribute, "*".join(glob.escape(value_of(each)) for each in pieces))
        operators = {search.MATCH_EQUAL: "=", search.MATCH_GREATER_OR_EQUAL: ">=", search.MATCH_LESS_OR_EQUAL: "<="}
        operator = operators.get(node.tag, f"other {test.get('matchingRule')} {bool(test.get('dnAttributes'))}")
        return Clause(operator, (), attribute, value_of(test["value"]))

    # ldap3 has no notion of the old escapes, nor of the filters that are always true and always false.
    text = re.sub(r"\\([()*\\])", lambda match: f"\\{ord(match[1]):02x}", text)
    text = re.sub(r"\(\s*\|\s*\)", "(!(&))", text)
    text = re.sub(r"\(\s*&\s*\)", "(objectClass=*)", text)
    try:
        # SSSD puts the filter inside a (&...) of its own, so two in a row mean both.
        return convert(search.parse_filter(f"(&{text})", None, False, False, None, False).elements[0])
    except (LDAPException, AttributeError, IndexError, UnicodeError):
        raise Invalid("its parentheses and operators don't make a filter") from None


def _size(clause: Clause) -> int:
    """The number of clauses. A list of alternatives for one attribute counts once."""
    listed = {part.attribute for part in clause.parts if clause.operator == "|" and part.operator == "="}
    others = (part for part in clause.parts if clause.operator != "|" or part.operator != "=")
    return 1 + len(listed) + sum(map(_size, others))


def _outcomes(clause: Clause) -> tuple[Condition, Condition]:
    """For whom a clause is true, and for whom it is false. A test that the server can't make is neither."""
    if clause.operator == "!":
        true, false = _outcomes(clause.parts[0])
        return false, true
    if clause.operator == "&":
        parts = [_outcomes(part) for part in clause.parts]
        return all_of(true for true, _ in parts), any_of(false for _, false in parts)
    if clause.operator == "|":
        lists: dict[str, list[str]] = defaultdict(list)
        for part in clause.parts:
            if part.operator == "=":
                lists[part.attribute].append(part.value)
        parts = [_equals(attribute, values) for attribute, values in lists.items()]
        parts += [_outcomes(part) for part in clause.parts if part.operator != "="]
        return any_of(true for true, _ in parts), all_of(false for _, false in parts)
    return _equals(clause.attribute, [clause.value]) if clause.operator == "=" else _test(clause)


def _equals(attribute: str, values: list[str]) -> tuple[Condition, Condition]:
    normal = [traits.normal(attribute, value) for value in values]
    true = has(attribute, Match.EQUALS, filter(None, normal))
    return true, ~true if all(normal) else NOBODY


def _test(clause: Clause) -> tuple[Condition, Condition]:
    attribute, value = clause.attribute, clause.value
    if clause.operator == "like" and value == "*":
        true = EVERYONE if attribute in ("objectclass", traits.NAME) else has(attribute, Match.LIKE, "*")
    elif clause.operator == "like" and attribute not in {*traits.DN_VALUED, *traits.NUMERIC, *traits.CASE_EXACT}:
        true = has(attribute, Match.LIKE, [dn.fold(value)])
    elif clause.operator == "<=" and attribute in traits.NUMERIC and traits.is_number(value):
        true = has(attribute, Match.AT_MOST, [value])
    elif clause.operator == ">=" and attribute in traits.NUMERIC and traits.is_number(value):
        present = EVERYONE if attribute in (traits.UID, traits.GID) else has(attribute, Match.LIKE, "*")
        true = present & ~has(attribute, Match.AT_MOST, [str(int(value) - 1)])
    else:
        key = clause.operator, traits.normal(attribute, value) or dn.fold(value)
        reason = f"only the directory server knows how it matches {attribute} in this kind of test"
        true = unknown(reason, key)
        false = ~true & unknown(reason, ("false", key))
        if (in_ad := _as_active_directory_matches(clause)) is None:
            return true, false
        is_ad = has("objectclass", Match.EQUALS, ["user"])
        return is_ad & in_ad | ~is_ad & true, is_ad & ~in_ad | ~is_ad & false
    return true, ~true


def _as_active_directory_matches(clause: Clause) -> Condition | None:
    if clause.operator == _IN_CHAIN and clause.attribute == traits.MEMBER_OF and (group := dn.normal(clause.value)):
        return any_of(has(each, Match.EQUALS, [group]) for each in (traits.MEMBER_OF, traits.WITHIN))
    if clause.operator not in (_ALL_BITS, _ANY_BIT) or not re.fullmatch(r"[0-9]{1,10}", clause.value):
        return None
    bits = [1 << place for place in range(34) if int(clause.value) >> place & 1]
    tests = (has(clause.attribute, Match.HAS_BITS, [str(bit)]) for bit in bits)
    return all_of(tests) if clause.operator == _ALL_BITS else any_of(tests)
