"""Whatever sorbkit tells a user: a code and its values, put into words only when it is shown."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sorbkit.system.remedies import Remedy, Values, Wording, in_python

# Remarks are logged as Messages, so that a front's handler can word them.
log = logging.getLogger("sorbkit")


@dataclass(frozen=True, init=False)
class Message:
    """Programs look at `code` and `values`, never at the words.

    `template` names the values in braces, and must be true in every front: options and buttons belong to the `remedy`.
    A list is shown with commas, and a value may be another Message.

    >>> refusal = Message("unknown_goal", "there is no goal '{goal}'. Use: {goals}.", goal="x", goals=["a", "b"])
    >>> str(refusal)
    "there is no goal 'x'. Use: a, b."
    """

    code: str
    template: str = field(compare=False)
    remedy: Remedy | None
    values: Values = field(hash=False)

    def __init__(self, code: str, template: str, remedy: Remedy | None = None, /, **values: Any) -> None:
        vars(self).update(code=code, template=template, remedy=remedy, values=values)

    def statement(self, wording: Wording) -> str:
        """What is the case, without this message's remedy."""
        return self.template.format_map({name: _shown(value, wording) for name, value in self.values.items()})

    def worded(self, wording: Wording) -> str:
        """The statement, and the remedy in one front's words."""
        return self.statement(wording) + (f" {wording(self.remedy, self.values)}" if self.remedy else "")

    def __str__(self) -> str:
        return self.worded(in_python)


def _shown(value: Any, wording: Wording) -> Any:
    if isinstance(value, Message):
        return value.worded(wording)
    return ", ".join(str(_shown(item, wording)) for item in value) if isinstance(value, list | tuple) else value


class _Collector(logging.Handler):
    """Keeps the remarks of the thread that made it: a server's other threads are answering other questions."""

    def __init__(self, level: int) -> None:
        super().__init__(level)
        self.thread = threading.get_ident()
        self.messages: list[Message] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread and isinstance(record.msg, Message):
            self.messages.append(record.msg)


@contextmanager
def collected_remarks(level: int = logging.INFO) -> Iterator[list[Message]]:
    """The remarks that are logged meanwhile, for a front that has no terminal to show them in."""
    collector = _Collector(level)
    log.addHandler(collector)
    try:
        yield collector.messages
    finally:
        log.removeHandler(collector)


def literal(text: str) -> str:
    """A template that gives this very text. Text from a file must never be run as a template."""
    return text.replace("{", "{{").replace("}", "}}")
