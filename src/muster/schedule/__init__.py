"""Runs that nobody watches: when they may repair, what they keep, and whom they tell."""
