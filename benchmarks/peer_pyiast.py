"""pyIAST on the mixtures of `mixtures.py`, which runs this in an environment of its own.

It reads isotherms and concentrations in moles as JSON on standard input, and prints the CPU seconds and the loadings.
"""

import contextlib
import json
import sys
import time
import warnings

import numpy as np
import pyiast


class Sips:
    """pyIAST has no Sips isotherm, but asks only this of one."""

    def __init__(self, capacity: float, affinity: float, n: float) -> None:
        self.capacity, self.affinity, self.n = capacity, affinity, n

    def loading(self, c: float) -> float:
        odds = (self.affinity * c) ** self.n
        return self.capacity * odds / (1 + odds)

    def spreading_pressure(self, c: float) -> float:
        return self.capacity / self.n * np.log1p((self.affinity * c) ** self.n)


def loadings(isotherms: list[Sips], ce: list[float]) -> list[float]:
    try:
        return pyiast.iast(np.array(ce), isotherms, warningoff=True).tolist()
    except Exception:  # pyIAST raises no narrower kind
        return [np.nan] * len(ce)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    request, seconds = json.load(sys.stdin), []
    isotherms = [Sips(*constants) for constants in request["isotherms"]]
    with contextlib.redirect_stdout(None):
        for _ in range(3):
            start = time.process_time()
            q = [loadings(isotherms, ce) for ce in request["ce"]]
            seconds.append(time.process_time() - start)
    json.dump({"seconds": min(seconds), "q": q}, sys.stdout)
