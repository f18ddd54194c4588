"""From findings to changed files: choose the repairs, render them, rehearse them, write them, and take them back."""
