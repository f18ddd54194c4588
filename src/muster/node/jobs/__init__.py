"""Test jobs. A node is sent this package only for `muster ready --job-as`."""
