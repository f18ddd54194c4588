from systems.contract import Disagreement
from systems.slurm.sites import CONF, EVERY, KEY, SLURM_CONF, SlurmSite


def give_conf(site, host, number):
    site.write(host, CONF, SLURM_CONF + f"KillWait={40 + number}\n")


def declare_conf(number):
    return {"muster_slurm_settings": {"KillWait": str(40 + number)}}


def give_key(site, host, number):
    site.write(host, KEY, f"key {number}" * 8)


DISAGREEMENTS = [
    Disagreement("slurm-conf-differs", SlurmSite, EVERY, give_conf, declare_conf, "ctl", "slurm-drift"),
    Disagreement("munge-key-differs", SlurmSite, EVERY, give_key, obeyed="ctl"),
]
