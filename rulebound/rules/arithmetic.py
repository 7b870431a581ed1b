"""Arithmetic is exact: a number is an integer or a fraction, and a date counts days."""

import operator
from collections.abc import Callable, Sequence
from datetime import date
from fractions import Fraction
from math import ceil, floor, trunc
from typing import Any

from rulebound.rules.tree import Number, Value

Amount = int | Fraction
MAX_BITS = 10_000
_PLACES_SHOWN = 6


class Day(int):
    """It is a date, as the number of its day. It prints as an ISO date."""

    def __str__(self) -> str:
        if not 1 <= self <= date.max.toordinal():
            return "a date out of the calendar"
        return date.fromordinal(self).isoformat()


FIRST_DAY, LAST_DAY = Day(date(1000, 1, 1).toordinal()), Day(date(2999, 12, 31).toordinal())
DAYS_IN_400_YEARS = 146_097


def exact(number: str | Amount) -> Amount:
    found = Fraction(number)
    return found.numerator if found.denominator == 1 else found


def bounds(number: Number | None) -> tuple[Amount | None, Amount | None]:
    if number is None:
        return None, None
    return None if number.low is None else exact(number.low), None if number.high is None else exact(
        number.high
    )


def fits(number: Amount, type_: Number | None) -> bool:
    low, high = bounds(type_)
    is_inside = (low is None or number >= low) and (high is None or number <= high)
    return is_inside and not (type_ and type_.is_whole and number.denominator != 1)


def rounded(number: Amount, places: int = 0) -> Amount:
    """A half goes away from zero, as in a spreadsheet."""
    scale = Fraction(10) ** places
    size = floor(abs(Fraction(number)) * scale + Fraction(1, 2)) / scale
    return exact(size if number >= 0 else -size)


def months(start: int, end: int) -> int:
    """Counts whole months. One is complete on the same day of a later month."""
    if end < start:
        return -months(end, start)
    # The calendar repeats every 400 years, so a day outside its range is counted too.
    (first_era, first), (last_era, last) = (divmod(day - 1, DAYS_IN_400_YEARS) for day in (start, end))
    a, b = date.fromordinal(first + 1), date.fromordinal(last + 1)
    return ((last_era - first_era) * 400 + b.year - a.year) * 12 + b.month - a.month - (b.day < a.day)


COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "same": lambda value: value,
    "+": lambda *numbers: sum(numbers),
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: Fraction(a, b) if b else 0,
    "abs": abs,
    "min": min,
    "max": max,
    "round": rounded,
    "floor": floor,
    "ceil": ceil,
    "months": months,
    "years": lambda start, end: trunc(Fraction(months(start, end), 12)),
    "day": lambda number: Day(floor(number)),
}
"""Each gives a value for any numbers. Whoever divides must see to it that the divisor is not zero."""


def apply(function: str, values: Sequence[Any]) -> Any:
    """Raises OverflowError for a result with thousands of digits, which only a runaway rule makes."""
    result = FUNCTIONS[function](*values)
    if isinstance(result, str):
        return result
    if max(result.numerator.bit_length(), result.denominator.bit_length()) > MAX_BITS:
        raise OverflowError
    return result.numerator if type(result) is Fraction and result.denominator == 1 else result


def calculate(function: str, values: Sequence[Any], is_date: bool) -> Value | None:
    """Gives None for a division by zero, and for a date that would fall inside a day."""
    if function == "/" and not values[1]:
        return None
    result: Value = apply(function, values)
    if not is_date:
        return result
    return Day(result) if isinstance(result, int) else None


def decimal_places(number: Amount) -> int | None:
    """Gives None for a number such as a third, whose decimals never end."""
    rest, counts = number.denominator, []
    for prime in (2, 5):
        counts.append(0)
        while rest % prime == 0:
            rest, counts[-1] = rest // prime, counts[-1] + 1
    return max(counts) if rest == 1 else None


def shown(value: Value) -> str:
    """Writes a value for people. A number whose decimals never end is rounded, and ends in an ellipsis."""
    if not isinstance(value, Fraction):
        return str(value)
    places = decimal_places(value)
    if places is None:
        leading_zeros = max(0, len(str(value.denominator)) - len(str(abs(value.numerator))))
        return shown(rounded(value, _PLACES_SHOWN + leading_zeros)) + "…"
    whole, part = divmod(abs(value.numerator) * 10**places // value.denominator, 10**places)
    return f"{'-' * (value < 0)}{whole}.{part:0{places}}" if places else str(value.numerator)


def written(function: str, args: Sequence[str]) -> str:
    return (
        f" {function} ".join(args) if function in ("+", "-", "*", "/") else f"{function}({', '.join(args)})"
    )
