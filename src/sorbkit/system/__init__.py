"""Files, JSON, messages and task runners: nothing about adsorption."""
