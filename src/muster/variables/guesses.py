"""Say which variable was meant by a `muster_*` name that Muster does not read."""

from collections.abc import Collection

from muster.formats.spelling import nearest

PREFIX = "muster_"

# A near miss of one of these has stopped a run since the first release. The list never grows: a name that is close to a
# later variable may be a site's own, and only gets a warning.
_FIRST_RELEASE = """
approve backup_days batch_size dag_files dag_max_dagmans dag_usedagdir deadline digest_key directory_base
directory_bind_dn directory_ca_file directory_ldif directory_password_file directory_uri extra_files fail_on force
golden_host htcondor_config htcondor_manager htcondor_settings htcondor_version ignore job_script max_share peer_group
plan_file relay relay_command report_file roles root rule_files run select slurm_conf slurm_version snapshot_file
sssd_access_filter sssd_domain sssd_job_access sssd_settings state_dir template_dir time_limit torque_home
torque_mom_settings torque_server torque_submit_hosts torque_usecp torque_version unattended waivers
"""

_SYSTEMS = {
    "slurm": "slurm slurmd slurmctld slurmdbd cgroup gres",
    "munge": "munge munged",
    "sssd": "sssd sss ldap pam",
    "torque": "torque pbs openpbs pbspro mom",
    "htcondor": "htcondor condor",
    "dag": "dag dags dagman",
    "directory": "directory",
}
_SYNONYMS = {
    "settings": "setting conf config configuration options option opts params parameters vars values overrides",
    "server": "servers head headnode master",
    "manager": "managers cm collector",
    "password": "pass passwd pw authtok secret",
    "golden": "gold reference",
    "ignore": "skip exclude disable disabled ignored",
    "select": "only",
    "approve": "approved approval approvals",
    "template": "templates",
    "roles": "role",
    "waivers": "waiver waive",
    "uri": "url",
    "version": "release",
    "report": "output",
}
_SYSTEM_OF = {word: system for system, words in _SYSTEMS.items() for word in words.split()}
_MEANING_OF = {word: meaning for meaning, words in _SYNONYMS.items() for word in words.split()}
# Too many names have one of these for it to point to a variable by itself.
_VAGUE = "file files dir path paths host hosts group size days extra max on job bind"
_PREVIEW, _LIMIT = "a preview is --check, or `muster fix` without --apply", "--limit chooses the hosts"
_NAMES = "the inventory and the hosts' addresses decide their names"
_OPTIONS = {
    **dict.fromkeys(("dry_run", "dryrun", "check", "check_mode", "check_only", "noop", "preview"), _PREVIEW),
    **dict.fromkeys(("apply", "fix", "repair", "remediate", "auto_fix", "autofix"), _PREVIEW),
    **dict.fromkeys(("limit", "hosts", "nodes", "exclude_hosts", "skip_hosts", "ignore_hosts"), _LIMIT),
    **dict.fromkeys(("hosts_equiv", "trusted_hosts"), "did you mean muster_torque_submit_hosts?"),
    **dict.fromkeys(("hostname", "etc_hosts", "hosts_entries", "hosts_file", "names"), _NAMES),
    "timeout": "did you mean muster_time_limit?",
    "become": "Ansible's own ansible_become makes Muster root",
    "forks": "--forks says how many hosts are read at a time",
}


def near_miss(name: str) -> str | None:
    """The variable for which this name is refused, if any."""
    meant = nearest(name.removeprefix(PREFIX), _FIRST_RELEASE.split(), 0.88)
    return meant and PREFIX + meant


def answer_to(name: str, known: Collection[str]) -> str | None:
    """What to use in its place. None if it is like nothing of Muster's, and so is the site's own."""
    written, others = name.removeprefix(PREFIX).lower(), sorted(each.removeprefix(PREFIX) for each in known)
    if written in _OPTIONS:
        return _OPTIONS[written]
    slip = nearest(written, others, 0.88)
    meant = [slip] if slip else _with_same_words(written, others) or [nearest(written, others, 0.75) or ""]
    return f"did you mean {' or '.join(PREFIX + each for each in meant)}?" if all(meant) else None


def _with_same_words(written: str, known: list[str]) -> list[str]:
    """Those that share the most words with it. If it names a system and nothing else fits, that system's settings."""
    systems, words = _words_of(written)
    candidates = [each for each in known if not systems or systems & _words_of(each)[0]]
    shared = {each: len(words & _words_of(each)[1]) for each in candidates}
    if most := max(shared.values(), default=0):
        best = [each for each in candidates if shared[each] == most]
        return [each for each in best if "settings" in each] or best
    return ([each for each in candidates if "settings" in each] or candidates) if systems else []


def _words_of(name: str) -> tuple[set[str], set[str]]:
    """The systems that a name speaks of, and its other words, each in the spelling that Muster uses."""
    words = {_MEANING_OF.get(each, each) for each in name.split("_")} - set(_VAGUE.split())
    systems = {_SYSTEM_OF[each] for each in words if each in _SYSTEM_OF}
    if "ldap" in words and "sssd" not in words:
        systems.add("directory")
    return systems, words - _SYSTEM_OF.keys()
