"""Answers to questions about a snapshot. Nothing here does I/O, or decides what is a fault."""
