"""Laying out a chart by days. A day is 1 wide and the chart 100 high; the page stretches it to fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

Scale = Literal["count", "seconds", "share"]
_SPANS = (60, 600, 1800, 3600, *(3600 * hours for hours in (2, 4, 8, 12, 24)))


@dataclass(frozen=True)
class Chart:
    # The value at the top edge.
    top: float
    # The day's number and the distance from the top, for each day that has a value.
    points: list[tuple[int, float]]

    @property
    def bars(self) -> str:
        return "".join(f"M{day}.14 100V{y}h.72V100z" for day, y in self.points)

    @property
    def line(self) -> str:
        return " ".join(f"{day}.5,{y}" for day, y in self.points)

    @property
    def dots(self) -> str:
        """Strokes with no length, whose round ends stay round when the chart is stretched."""
        return "".join(f"M{day}.5 {y}h0" for day, y in self.points)


def lay_out(values: Sequence[float | None], scale: Scale) -> Chart:
    top = 1 if scale == "share" else _round_up(max(filter(None, values), default=0), scale)
    known = ((day, value) for day, value in enumerate(values) if value is not None)
    return Chart(top, [(day, round(100 - 100 * value / top, 1)) for day, value in known])


def _round_up(value: float, scale: Scale) -> float:
    """To a number whose half is round too."""
    if scale == "seconds":
        return next((span for span in _SPANS if span >= value), None) or 86400 * _round_up(
            value / 86400, "count"
        )
    steps = (digit * 10**power for power in count() for digit in (2, 4, 6, 8, 10))
    return float(next(step for step in steps if step >= value))
