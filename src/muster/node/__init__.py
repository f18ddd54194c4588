"""What runs on a node: collecting and writing. It knows no rule.

It is piped to the node's Python, so it keeps to Python 3.6, the standard library and
relative imports. The same code reads and repairs a tree on the controller.
"""
