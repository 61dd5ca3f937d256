"""From a water, a limit and a biochar to a dose, a bed and their cost."""
