"""Options that several commands share."""

from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from sorbkit.api import InputError

if TYPE_CHECKING:
    from sorbkit import Options


_TAKING_SEVERAL = ("--water", "--limit", "--set", "--price", "--bed", "--vary", "--fix", "--goal", "--importance")


class WithSeveralPairs(TyperCommand):
    """Reads `--water Pb=20 pH=6` as `--water Pb=20 --water pH=6`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        for word in args:
            if "=" in word and not word.startswith("-") and spelled_out[-2:-1] and spelled_out[-2] in _TAKING_SEVERAL:
                spelled_out.append(spelled_out[-2])
            spelled_out.append(word)
        return super().parse_args(ctx, spelled_out)


class Whose(Enum):
    TABLE = "table"
    OWN = "own"


TableArgument = Annotated[Path, typer.Argument(help="An xlsx, xls, ods, csv or tsv file.", readable=False)]
TablesArgument = Annotated[
    list[Path],
    typer.Argument(metavar="TABLE...", help="One or more xlsx, xls, ods, csv or tsv files.", readable=False),
]
RunArgument = Annotated[Path, typer.Argument(help="A folder that `fit` wrote.")]
Report = Annotated[
    Path | None, typer.Option("-o", "--output", metavar="DIR", help="Write the report, in HTML and Word.")
]
Sheet = Annotated[str | None, typer.Option(help="Read this sheet alone: its name or number.")]
Encoding = Annotated[str | None, typer.Option(help="A text file's encoding, such as utf-8, gbk or cp1252.")]
Constants = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A constant that the sheet leaves out, such as dose=1."),
]
Columns = Annotated[Path | None, typer.Option(metavar="FILE.toml", help="A column map.")]
Materials = Annotated[
    Whose | None,
    typer.Option(help="For a run of several studies: whose materials the labels without a study are."),
]
Confidence = Annotated[float, typer.Option(help="The confidence of the intervals.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace the output, even if it is a run or your own file.")
]
Jobs = Annotated[int | None, typer.Option(help="Processes to use; by default every core that memory allows, up to 8.")]
Vary = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME[=RANGE]", help="low:high, low:high:step or a,b,c; by default the data's range."),
]
Fix = Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="What is given, such as c0=50.")]


def pairs(texts: list[str] | None, option: str, *, bare: bool = False) -> dict[str, str]:
    """`NAME=VALUE` options as a mapping; with `bare`, a name alone is allowed."""
    result = {}
    for text in texts or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not (value or bare) or name in result:
            raise InputError(
                "bad_option", "{option} {text}: write NAME=VALUE, and each name once.", option=option, text=text
            )
        result[name] = value
    return result


def reading(
    sheet: str | None,
    encoding: str | None,
    constants: list[str] | None,
    columns: Path | None,
    materials: Materials = None,
) -> "Options":
    from sorbkit import Options

    return Options(sheet, encoding, pairs(constants, "--set"), columns, materials.value if materials else None)
