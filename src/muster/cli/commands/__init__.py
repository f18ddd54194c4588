"""One module for each command: its docstring, EXAMPLES, `add_arguments(parser)` and `run(options)`."""
