"""The errors that are the user's to fix."""


class InputError(ValueError):
    """Refused input. The message names the place, the cause and the remedy."""


class ColumnError(InputError):
    """Some columns need describing. `column_map` is TOML text, ready to edit; `headers` names those columns."""

    def __init__(self, message: str, column_map: str = "", headers: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.column_map = column_map
        self.headers = headers
