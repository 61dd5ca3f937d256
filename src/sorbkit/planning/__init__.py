"""What to make or measure next."""
