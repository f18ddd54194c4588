"""Parsers that read each file as its daemon does, and keep every byte and line number.

They also run on nodes and inside Ansible modules, so they keep to Python 3.6,
the standard library and relative imports.
"""
