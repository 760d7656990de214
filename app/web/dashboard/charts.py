"""Laying out a chart by days. Places are percentages, so that it fits any width without scaling its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import Literal

Scale = Literal["count", "seconds", "share"]
_SPANS = (60, 600, 1800, 3600, *(3600 * hours for hours in (2, 4, 8, 12, 24)))


@dataclass(frozen=True)
class Mark:
    day: date
    value: float
    # Of its middle, from the left; and from the top.
    x: float
    y: float


@dataclass(frozen=True)
class Chart:
    marks: list[Mark]
    # The value at the top edge, and the width of a day.
    top: float
    step: float


def lay_out(days: Sequence[date], values: Sequence[float | None], scale: Scale) -> Chart:
    highest, step = max(filter(None, values), default=0), 100 / len(days)
    top = 1 if scale == "share" else _round_up(highest, scale)
    marks = [
        Mark(day, value, round((index + 0.5) * step, 2), round(100 - 100 * value / top, 2))
        for index, (day, value) in enumerate(zip(days, values, strict=True))
        if value is not None
    ]
    return Chart(marks, top, round(step, 2))


def _round_up(value: float, scale: Scale) -> float:
    """To a number whose half is round too."""
    if scale == "seconds":
        return next((span for span in _SPANS if span >= value), None) or 86400 * _round_up(
            value / 86400, "count"
        )
    steps = (digit * 10**power for power in count() for digit in (2, 4, 6, 8, 10))
    return float(next(step for step in steps if step >= value))
