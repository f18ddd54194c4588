"""From findings to changed files: choose the repairs, render their text, and write."""
