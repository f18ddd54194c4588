"""Muster validates and repairs the configuration of compute clusters."""

__version__ = "0.1.0"
