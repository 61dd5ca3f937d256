"""From a file to validated, audited experiments, and back to files."""
