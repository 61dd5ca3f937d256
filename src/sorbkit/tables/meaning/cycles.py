"""Cycles as people number them: `2`, `2nd`, `Cycle 2`, `R2`, `II`, `second`, `第2次`; and `Fresh` before those."""

import re

import pandas as pd

from sorbkit.system.text import tidy

_NUMBERED = re.compile(r"\D{0,24}?(\d{1,3})(\.0)?\D{0,24}")
_FRESH = re.compile(r"(fresh|origina|virgin|pristine|initial|new|unused|raw|control|before|原|新鲜|初始)\D*")
_SPELLED = {
    word: number
    for words in (
        "i ii iii iv v vi vii viii ix x",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "one two three four five six seven eight nine ten",
        "一 二 三 四 五 六 七 八 九 十",
    )
    for number, word in enumerate(words.split(), 1)
}


def _number(text: str) -> int | None:
    if numbered := _NUMBERED.fullmatch(text):
        return int(numbered[1])
    spelled = [_SPELLED[word] for word in re.findall(r"[a-z]+|[^\W\d]", text) if word in _SPELLED]
    return spelled[0] if len(spelled) == 1 else None


def with_cycle_numbers(cells: pd.Series) -> pd.Series:
    """The cells with a number for each that names a cycle. Any other stays as it is."""
    texts = {cell: tidy(cell).casefold() for cell in cells.unique() if isinstance(cell, str)}
    numbers = {cell: number for cell, text in texts.items() if (number := _number(text)) is not None}
    numbered = cells.map(lambda cell: numbers.get(cell, cell))
    least = pd.to_numeric(numbered, errors="coerce").min()
    fresh = {cell: 1 if least > 1 else 0 for cell, text in texts.items() if _FRESH.fullmatch(text)}
    return numbered.map(lambda cell: fresh.get(cell, cell)).astype(object)
