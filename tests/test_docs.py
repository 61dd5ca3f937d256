"""Runs the docs' examples: each `sh` and `python` block, after saving any block that follows "as `name`:"."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [
        "compiler",
        "experimenter",
        "reviewer",
        "python",
        "tables",
        "workbooks",
        "columns",
        "beds",
        "mixtures",
        "engineer",
        "designs",
    ],
)
def test_examples_run(cli, page, request):
    text, names, ran = (DOCS / f"{page}.md").read_text(encoding="utf-8"), {}, 0
    for file, language, block in re.findall(r"(?:as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", text, re.DOTALL):
        if file:
            Path(file).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(block, names)
            ran += 1
        elif language == "sh":
            for line in block.splitlines():
                words = shlex.split(line, comments=True)[1:]
                if words[0] == "datasets":  # in place of a download
                    shutil.copy(request.getfixturevalue("data") / "tables" / f"{words[1]}.csv", ".")
                    continue
                result = cli(*words)
                assert result.status == 0, f"{line}\n{result.err}"
                ran += 1
    assert ran


def test_links_lead_somewhere():
    for page in (DOCS.parent / "README.md", *DOCS.glob("*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
