"""The error that is the user's to fix."""


class InputError(ValueError):
    """Refused input. The message names the place, the cause and the remedy."""
