"""What was collected from a cluster. Everything after this runs offline."""
