"""DAGMan's input: DAG files, and what little of a submit file or a CONFIG file bears on them."""
