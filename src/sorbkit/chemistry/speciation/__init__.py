"""Whether a solid would form in a water, by PHREEQC. Start with `water.Water` and `saturation.saturation`."""
