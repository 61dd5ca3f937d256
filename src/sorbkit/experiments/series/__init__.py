"""Series: the flasks of one experiment, in which one thing was varied."""
