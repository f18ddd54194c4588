"""Where OpenPBS differs from TORQUE."""

from muster.systems.openpbs.model.system import OpenPbs

__all__ = ["OpenPbs"]
