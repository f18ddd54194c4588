"""What the scenarios share: the containers, and running Muster against them."""
