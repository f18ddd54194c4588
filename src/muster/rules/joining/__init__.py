"""Bring a blank or cloned node into its cluster. Each system has its part in a module named `joining`."""
