"""How a domain spells the names of its users and groups, and which spellings it takes."""

import re
from collections.abc import Iterable

from muster.formats.sssd.kinds import words
from muster.systems.access.model.sssd import lookups
from muster.systems.access.model.sssd.config import Config, Domain
from muster.systems.access.model.users import dn
from muster.systems.access.model.users.conditions import Condition, has
from muster.systems.access.model.users.traits import NAME, Match, Trait

QUALIFIED = "use_fully_qualified_names"


def unqualified(domain: Domain, name: str) -> str:
    """The name without the domain's own, which follows after an @ or, for AD and FreeIPA, precedes a backslash."""
    own = re.escape(domain.name)
    before = rf"|\A{own}\\" if domain.value("id_provider") in ("ad", "ipa") else ""
    return re.sub(rf"(?i)@{own}\Z{before}", "", name)


def is_named(domain: Domain, names: Iterable[str]) -> Condition:
    """The users who have one of these names, which are without the domain's."""
    if lookups.is_case_sensitive(domain):
        return has(NAME, Match.IS, names)
    return has(NAME, Match.EQUALS, map(dn.fold, names))


class Names:
    def __init__(self, config: Config, domain: Domain) -> None:
        self._config, self._domain = config, domain
        suffix = self._common("default_domain_suffix")
        is_qualified = domain.flag(QUALIFIED, bool(suffix))
        self.needs_domain = is_qualified and suffix.lower() != domain.name.lower()
        layout = domain.value("full_name_format") or self._common("full_name_format") or "%1$s@%2$s"
        # With an order of domains, the name service qualifies every name unless the layout drops the domain.
        self._layout = layout if is_qualified or self._common("domain_resolution_order") else "%1$s"
        self._space = self._common("override_space")[:1]

    def shown(self, name: str) -> str:
        """A name of the directory, as the host's name service gives it."""
        is_lowered = not lookups.is_case_sensitive(self._domain) and not self._preserves_case
        name = name.lower() if is_lowered else name
        return self._layout.replace("%2$s", self._domain.name).replace("%1$s", name.replace(" ", self._space or " "))

    def looked_up(self, names: Iterable[str]) -> list[str]:
        """The directory's names that a lookup of these can find in this domain."""
        bare = ((name, unqualified(self._domain, name)) for name in names)
        return self._with_spaces(short for name, short in bare if short != name or not self.needs_domain)

    def compared(self, names: Iterable[str]) -> list[str]:
        """The directory's names that the name service could give as one of these."""
        before, _, after = self._layout.replace("%2$s", self._domain.name).partition("%1$s")
        bare = {name.removeprefix(before).removesuffix(after): name for name in names}
        return self._with_spaces(short for short, name in bare.items() if self.shown(short) == name)

    @property
    def are_unchanged(self) -> bool:
        return self.shown("A b") == "A b"

    def matching(self, test: Trait) -> Condition:
        """The users whose name, as the name service gives it, passes a test."""
        if test.match is not Match.LIKE:
            return is_named(self._domain, self.compared(test.values))
        ending = self.shown("\0").partition("\0")[2].lower()
        patterns = (each.removesuffix(ending) for each in test.values if each.endswith((ending, "*")))
        return has(NAME, Match.LIKE, ("*" if each == "*@*" and ending else each for each in patterns))

    def hidden(self, key: str) -> list[tuple[str, int, list[str]]]:
        """The path, line and names of each `filter_users` or `filter_groups`. The domain's and [nss]'s both hold."""
        settings = (self._domain.settings.get(key), self._config.setting("nss", key))
        return [
            (*each.place, [unqualified(self._domain, name) for name in words(each.value)]) for each in settings if each
        ]

    @property
    def _preserves_case(self) -> bool:
        return self._domain.value("case_sensitive").lower() == "preserving"

    def _with_spaces(self, names: Iterable[str]) -> list[str]:
        return [name.replace(self._space, " ") if self._space else name for name in names]

    def _common(self, key: str) -> str:
        setting = self._config.setting("sssd", key)
        return setting.value if setting else ""
