"""The error that is the user's to fix."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy, Values, Wording, in_python


class InputError(ValueError):
    """Refused input. Its text names the place, the cause and the remedy.

    Attributes
    ----------
    code : str
        The kind of refusal, for programs. The words may change between releases.
    values : mapping
        What the text is made from.

    Examples
    --------
    >>> try:
    ...     sorbkit.fit(lab(), protocol="magic")
    ... except sorbkit.InputError as refusal:
    ...     print(refusal.code, refusal.values["protocol"])
    unknown_protocol magic
    """

    def __init__(self, code: str, template: str, remedy: Remedy | None = None, /, **values: Any) -> None:
        self.message = Message(code, template, remedy, **values)
        self.places: list[str] = []
        super().__init__(self.worded(in_python))

    @property
    def code(self) -> str:
        return self.message.code

    @property
    def values(self) -> Values:
        return self.message.values

    def add_place(self, place: str) -> None:
        """Say where it happened, such as in which file. The widest place comes last, and is shown first."""
        self.places.insert(0, place)
        self.args = (self.worded(in_python),)

    def worded(self, wording: Wording) -> str:
        return ": ".join([*self.places, self.message.worded(wording)])

    def __reduce__(self) -> tuple[Any, ...]:
        """A refusal travels back from worker processes, and pickle would call `__init__` with the text alone."""
        return type(self).__new__, (type(self), *self.args), vars(self)


@contextmanager
def at_place(place: str) -> Iterator[None]:
    """Put a place, unless it is empty, in front of any refusal."""
    try:
        yield
    except InputError as error:
        if place:
            error.add_place(place)
        raise
