"""A fitted thing as named plain arrays, which is how a run keeps it.

Whatever is stored has `arrays()` and the classmethod `from_arrays(arrays)`. The names are written out in both, since
they are part of the run format and must outlive any renaming in the code. A number is an array with no dimensions,
texts are arrays of `str`, and bytes are `uint8`. `from_arrays` raises ValueError or KeyError if they make no sense.
"""

import numpy as np

Arrays = dict[str, np.ndarray]


def nest(prefix: str, arrays: Arrays) -> Arrays:
    """A part's arrays as its owner names them: `centre` becomes `encoder/centre`."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def unnest(prefix: str, arrays: Arrays) -> Arrays:
    """A part's arrays from among its owner's, under their own names again."""
    start = f"{prefix}/"
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}
