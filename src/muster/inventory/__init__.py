"""Write a first inventory from what a scheduler already knows. Nothing here contacts a host."""
