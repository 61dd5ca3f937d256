"""Print the lowest versions that pyproject.toml allows: of Python, or of the dependencies as a requirements file.

python .ci/lowest.py python|dependencies

The pins are exact. A resolver that only prefers low versions would pass over a bound that cannot be installed.
"""

import sys
import tomllib
from pathlib import Path


def pinned(requirement: str) -> str:
    package, semicolon, marker = requirement.partition(";")
    if ">=" not in package:
        sys.exit(f"pyproject.toml states no lower bound for {package}")
    return package.replace(">=", "==") + semicolon + marker


if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lowest = {
        "python": project["requires-python"].removeprefix(">="),
        "dependencies": "\n".join(pinned(requirement) for requirement in project["dependencies"]),
    }
    print(lowest[sys.argv[1]])
