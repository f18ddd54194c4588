"""Ansible's filters and tests, for the templates of repairs. Ansible is imported only once a template names one."""

from typing import Any

from muster.failure import MusterError

_READS_SECRETS = ("unvault", "expandvars")


class WithAnsibles(dict[str, Any]):
    """Jinja2's own filters or tests, and behind them those of Ansible and of its installed collections."""

    def __init__(self, kind: str, own: dict[str, Any]) -> None:
        super().__init__(own)
        self.pop("random", None)  # Ansible's takes a seed.
        self._kind = kind

    def __missing__(self, name: str) -> Any:
        from ansible.plugins import loader
        from ansible.utils.collection_loader import AnsibleCollectionConfig

        if name.rpartition(".")[2] in _READS_SECRETS:
            raise MusterError(f"the filter {name} may fetch a secret, and plans hold none")
        if name.startswith("ansible.builtin.") and (short := name.rpartition(".")[2]) in self:
            return self[short]
        if not AnsibleCollectionConfig.collection_finder:  # Outside a play.
            loader.init_plugin_loader()
        plugin = (loader.filter_loader if self._kind == "filter" else loader.test_loader).get(name)
        if plugin is None:
            raise KeyError(name)
        return self.setdefault(name, plugin.j2_function)

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default
