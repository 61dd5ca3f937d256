"""What a laboratory's flasks of several solutes show, from the measurements alone."""
