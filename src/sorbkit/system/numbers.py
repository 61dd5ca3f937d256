"""Results as a paper prints them: with the digits that their errors leave."""

import math

import numpy as np

from sorbkit.system.typeset import Face, in_face

# An error shows two digits, or one where its value would else have more than four. No value shows more than six.
_ERROR_DIGITS, _USUAL_DIGITS, _MOST_DIGITS = 2, 4, 6
# Beyond these powers of ten a number is written with its exponent.
_LEAST_POWER, _MOST_POWER = -4, 5
_LEAST_P = 0.001


def _power(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value else 0


def _to_place(value: float, place: int) -> str:
    """Rounded to the digit that counts 10^place."""
    return f"{round(value, -place):z.{max(-place, 0)}f}".replace("-", "−")


def _times_ten(power: int) -> str:
    return "×10" + in_face(str(power).replace("-", "−"), Face.SUPERSCRIPT)


def rounded(value: float, digits: int = 3) -> str:
    """To so many significant digits, without zeros at the end or an exponent: for a setting, such as `0.25`."""
    return np.format_float_positional(value, digits, fractional=False, trim="-").replace("-", "−")


def significant(value: float | None, digits: int = 3) -> str:
    """
    Examples
    --------
    >>> significant(87.0), significant(-0.012345), significant(2139.4), significant(float("nan"))
    ('87.0', '−0.0123', '2140', '–')
    """
    if value is None or not math.isfinite(value):
        return "–"
    power = _power(float(f"{value:.{digits}g}"))
    if _LEAST_POWER <= power <= _MOST_POWER:
        return _to_place(value, power - digits + 1) if value else "0"
    return _to_place(value / 10**power, 1 - digits) + _times_ten(power)


def decimals(value: float | None, places: int) -> str:
    return "–" if value is None or not math.isfinite(value) else _to_place(value, -places)


def _last_place(value: float, error: float) -> int:
    usual, finest = (_power(value) - digits + 1 for digits in (_USUAL_DIGITS, _MOST_DIGITS))
    if not error or _power(error) < finest:
        return usual
    return min(max(_power(error) - _ERROR_DIGITS + 1, usual), _power(error))


def with_error(value: float, error: float) -> str:
    """The value alone, where the error is not known.

    Examples
    --------
    >>> with_error(87.034, 1.26), with_error(0.0012121, 0.000052), with_error(54.678, 0.094)
    ('87.0 ± 1.3', '0.001212 ± 0.000052', '54.68 ± 0.09')
    """
    if not (math.isfinite(error) and math.isfinite(value)):
        return significant(value)
    power = _power(max(abs(value), error))
    if not _LEAST_POWER <= power <= _MOST_POWER:
        return f"({with_error(value / 10**power, error / 10**power)}){_times_ten(power)}"
    place = _last_place(value, error)
    return f"{_to_place(value, place)} ± {_to_place(error, place)}"


def with_interval(value: float, low: float, high: float, unit: str = "", called: str = "") -> str:
    """
    Examples
    --------
    >>> with_interval(8.512, 7.21, 9.83, "%", "95% CI")
    '8.5% (95% CI 7.2 to 9.8)'
    """
    unit = f" {unit}" if unit not in ("", "%") else unit
    if not math.isfinite(high - low):
        return significant(value) + unit
    place = _last_place(max(abs(low), abs(high)), (high - low) / 2)
    middle, lowest, highest = (_to_place(number, place) for number in (value, low, high))
    return f"{middle}{unit} ({f'{called} ' if called else ''}{lowest} to {highest})"


def probability(p: float) -> str:
    return f"< {_LEAST_P}" if p < _LEAST_P else decimals(p, 3)
