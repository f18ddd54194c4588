"""A blank OpenPBS host gets its peers' pbs.conf and MOM configuration."""

from muster.systems.openpbs.model import OpenPbs
from muster.systems.torque import PbsOutfitter


class OpenPbsOutfitter(PbsOutfitter):
    system_type = OpenPbs
    packages = "OpenPBS's execution or client package"
