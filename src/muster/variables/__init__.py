"""The `muster_*` inventory variables: one module declares those of each system."""
