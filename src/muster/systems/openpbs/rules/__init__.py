"""The faults that only OpenPBS has."""
