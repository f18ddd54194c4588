"""What the controller remembers of a cluster between runs."""
