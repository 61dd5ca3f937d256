"""A job as the app offers it: a form, and the call that answers it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from sorbkit import Options
from sorbkit.api import Progress
from sorbkit.web.forms import Group, Typed
from sorbkit.web.subjects import Subject


class Reader(Enum):
    """How a question's table is read, and so what its page can show and ask about it."""

    EXPERIMENTS = auto()
    ROWS = auto()  # in a model's terms
    CANDIDATES = auto()  # the same, but they may only describe a biochar
    MEASURED = auto()  # the same, with results
    DESIGN = auto()
    COLUMNS = auto()


class Makes(Enum):
    REPORT = auto()
    RUN = auto()
    TABLE = auto()


@dataclass(frozen=True)
class Task:
    """A question as it was asked. `options` were the table's then, and `out` is the folder of the report or the run."""

    subject: Subject
    typed: Typed
    options: Options
    out: Path
    progress: Progress


def _no_fields(subject: Subject, typed: Typed) -> list[Group]:
    return []


@dataclass(frozen=True)
class Question:
    """`wants` words the table to upload, if the subject is not one; without it, an `is_optional` one can be asked too.

    The `form` may depend on what was typed. A question that makes a table gives that table's token as its `answer`.
    """

    title: str
    about: str
    button: str
    answer: Callable[[Task], str | None] | None
    form: Callable[[Subject, Typed], list[Group]] = _no_fields
    reader: Reader | None = None
    wants: str = ""
    is_optional: bool = False
    makes: Makes = Makes.REPORT

    def waits_for_a_table(self, subject: Subject) -> bool:
        return bool(self.wants) and not self.is_optional and not subject.table
