"""Muster inside an Ansible play, and Ansible under the command."""
