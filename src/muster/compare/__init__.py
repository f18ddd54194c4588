"""How two hosts, or two states of a cluster, differ in meaning."""
