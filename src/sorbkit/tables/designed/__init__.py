"""Read a designed experiment: which columns were set, which were measured, and how the levels are coded."""
