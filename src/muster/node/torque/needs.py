"""Ask about the paths and hosts that TORQUE's and OpenPBS's daemons need."""

from typing import Tuple

from ...formats.torque import needs, products, torque_cfg
from ...formats.torque.mom_config import MomConfig
from .. import machine
from ..named import look_into_settings
from ..survey import Survey


def look_into_needs(
    survey: Survey, product: products.Product, homes: Tuple[str, str], config: MomConfig, prefix: str
) -> None:
    """`homes` are the server's and the MOM's, which only OpenPBS can set apart."""
    home = homes[0]
    is_torque = product is products.TORQUE
    for path, is_program in needs.paths_to_look_at(is_torque):
        for each in dict.fromkeys(homes):
            survey.look_at(each + "/" + path, is_program)
    look_into_settings(survey, product.mom_settings, ((entry.key, entry.value) for entry in config.entries))
    if not is_torque:
        if prefix:
            survey.look_at(prefix + needs.IFF.path)
        return
    survey.read(home + "/mom_priv/mom.layout")
    survey.look_at(home + "/mom_priv/mom.layout")
    for_qsub = torque_cfg.parse(survey.read(home + "/torque.cfg")).effective
    look_into_settings(survey, torque_cfg.SETTINGS, ((entry.name, entry.value) for entry in for_qsub))
    if survey.root.is_live and survey.is_server:
        survey.facts["torque"]["runs_scheduler"] = machine.daemon(needs.SCHEDULER) is not None
