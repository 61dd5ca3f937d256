"""How one column of a user's table was understood."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.units import Unit, parse_unit
from sorbkit.system.messages import Message
from sorbkit.system.text import tidy

# The role of a user's own input, until the rows have shown whether it describes the material or the flask.
UNDECIDED = ""


class Said(Enum):
    """What the words of an unknown header say of its values."""

    SET = auto()
    PROPERTY = auto()
    AFTERWARDS = auto()


@dataclass(frozen=True)
class Column:
    """A header and its meaning. `quantity` is None for a column of the user's own.

    `reason` says how the meaning was settled, and `asks` is what only the user can settle. `copy` counts the columns
    under one and the same header, from 1. A `constant` is the value that the user gave in place of a column.
    One that `is_described` was settled by the column map or by a model's table, and nothing overrules that.
    """

    header: str
    quantity: str | None = None
    role: str = UNDECIDED
    unit: str | None = None
    reason: Message | None = None
    asks: Message | None = None
    copy: int = 1
    constant: str | None = None
    is_described: bool = field(default=False, compare=False)

    @property
    def label(self) -> str:
        """What a column map and messages call it: the second `Time` is `Time #2`."""
        return self.header if self.copy == 1 else f"{self.header} #{self.copy}"

    @property
    def name(self) -> str:
        """The column's name in `Experiments.frame`."""
        own = tidy(self.header)
        return self.quantity or (f"{own} (own)" if own in GLOSSARY else own)

    @property
    def parsed_unit(self) -> Unit | None:
        dimension = GLOSSARY[self.quantity].dimension if self.quantity else None
        return parse_unit(self.unit, dimension) if self.unit and dimension else None

    @property
    def is_used(self) -> bool:
        """Whether its values reach the frame."""
        return self.quantity is not None or self.role not in ("ignored", "outcome")

    @property
    def note(self) -> str:
        return str(self.reason or "")

    @property
    def question(self) -> str:
        return str(self.asks or "")

    @property
    def choices(self) -> tuple[str, ...]:
        """The glossary's names for the quantities that its question offers, which only a column map needs."""
        return tuple(self.asks.values.get("quantities", ())) if self.asks else ()

    def holding(self, quantity: str, unit: str | None = None, reason: Message | None = None) -> "Column":
        """This column, read as one of the glossary's quantities."""
        return replace(self, quantity=quantity, role=GLOSSARY[quantity].role, unit=unit, reason=reason, asks=None)

    def as_own(self, role: str = UNDECIDED, reason: Message | None = None) -> "Column":
        """This column, read as none of them."""
        return replace(self, quantity=None, role=role, unit=None, reason=reason, asks=None)

    def in_unit(self, unit: str | None, reason: Message | None = None) -> "Column":
        return replace(self, unit=unit, reason=reason or self.reason)

    def asking(self, question: Message) -> "Column":
        return replace(self, asks=question)
