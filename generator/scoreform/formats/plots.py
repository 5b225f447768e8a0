"""Small plots as inline SVG, for the reports. Lines differ by dash too, to survive a photocopy."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise
from typing import NamedTuple, Self

from markupsafe import Markup

from scoreform.formats.html import render

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 420, 58, 402, 10, 270
_LEGEND_TOP, _LEGEND_LINE = _BOTTOM + 56, 17
_BAR_LINE, _LONGEST_BAR = 38, 350
_MOST_STEPS, _MOST_NAMES = 6, 5


class Point(NamedTuple):
    x: float
    y: float
    interval: tuple[float, float] | None = None
    """Of y. Drawn, like the note, where the series has dots."""
    note: str = ""


@dataclass(frozen=True)
class Series:
    label: str
    """For the legend. Empty keeps it out."""
    points: Sequence[Point]
    line: bool = True
    dots: bool = False
    guide: bool = False
    """Thin and grey, like the diagonal of chance."""


@dataclass(frozen=True)
class Axis:
    label: str
    low: float = 0
    high: float = 1
    percent: bool = False
    names: Sequence[str] = ()
    """What stands at 0, 1, 2 and so on, if not those numbers."""

    @classmethod
    def of_names(cls, label: str, names: Sequence[str]) -> Self:
        return cls(label, -0.5, len(names) - 0.5, names=names)

    @classmethod
    def around(cls, label: str, values: Iterable[float], percent: bool = False) -> Self:
        """The axis between round numbers that holds these values."""
        finite = [value for value in values if math.isfinite(value)] or [0]
        low, high = min(finite), max(finite)
        high += low == high
        step = _round_step(high - low)
        return cls(label, math.floor(low / step) * step, math.ceil(high / step) * step, percent)

    def ticks(self, most: int = _MOST_STEPS) -> list[tuple[float, str]]:
        if self.names:
            every = math.ceil(len(self.names) / _MOST_NAMES)
            return [(place, self.names[place]) for place in range(0, len(self.names), every)]
        step = _round_step(self.high - self.low, most)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        values = (n * step for n in range(first, last + 1))
        return [(v, f"{100 * v:g}%" if self.percent else f"{v:,g}") for v in values]

    def holds(self, value: float) -> bool:
        return self.low - 1e-9 <= value <= self.high + 1e-9

    def place(self, value: float, start: int, end: int) -> float:
        share = min(max((value - self.low) / (self.high - self.low), 0), 1)
        return round(start + share * (end - start), 1)


def _round_step(span: float, most: int = _MOST_STEPS) -> float:
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(power * factor for factor in (1, 2, 5, 10) if span <= most * power * factor)


class _Pen(NamedTuple):
    colour: str
    dashes: str = "none"
    width: float = 2


_PENS = (
    _Pen("#17607d"),
    _Pen("#c2570c", "7 3"),
    _Pen("#5b4a9e", "2 3"),
    _Pen("#2b7a4b", "9 3 2 3"),
)
MOST_SERIES = len(_PENS)
"""With more, two would look alike."""
_GUIDES = (_Pen("#7b8791", "4 4", 1), _Pen("#7b8791", "none", 1))


def plot(title: str, x: Axis, y: Axis, series: Sequence[Series]) -> Markup:
    """An `<svg>` for half a page's width. `title` is for screen readers; add a caption yourself.

    Points that are not finite are left out, and so is whatever lies beyond the y axis.
    """

    def across(value: float) -> float:
        return x.place(value, _LEFT, _RIGHT)

    def up(value: float) -> float:
        return y.place(value, _BOTTOM, _TOP)

    def path(points: Sequence[Point]) -> str:
        moves, pen_at = [], ""
        for piece in filter(None, (_within(y, *pair) for pair in pairwise(points))):
            start, end = (f"{across(point.x):g} {up(point.y):g}" for point in piece)
            if start != end:
                moves.append(f"L{end}" if start == pen_at else f"M{start}L{end}")
                pen_at = end
        return "".join(moves)

    pens, guides = cycle(_PENS), cycle(_GUIDES)
    drawn, legend = [], list[tuple[int, Series, _Pen]]()
    for one in series:
        pen = next(guides if one.guide else pens)
        points = [p for p in one.points if math.isfinite(p.x) and math.isfinite(p.y)]
        dots = [
            (across(p.x), up(p.y), [up(end) for end in p.interval or ()], p.note)
            for p in points
            if one.dots and y.holds(p.y)
        ]
        drawn.append((pen, path(points) if one.line else "", dots))
        if one.label:
            legend.append((_LEGEND_TOP + _LEGEND_LINE * len(legend), one, pen))
    svg = render(
        "report/plot.svg",
        title=title,
        width=_WIDTH,
        height=_LEGEND_TOP + _LEGEND_LINE * len(legend) - 10,
        left=_LEFT,
        right=_RIGHT,
        top=_TOP,
        bottom=_BOTTOM,
        x_label=x.label,
        y_label=y.label,
        x_ticks=[(across(value), text) for value, text in x.ticks()],
        y_ticks=[(up(value), text) for value, text in y.ticks()],
        drawn=drawn,
        legend=legend,
    )
    return Markup(svg)


def bars(
    title: str, values: Mapping[str, float], text: Callable[[float], str], whole: float
) -> Markup:
    """An `<svg>` as wide as a plot, with a bar for each label. `whole` would fill the width."""
    axis = Axis("", 0, whole)
    rows = [
        (_BAR_LINE * place, label, axis.place(value, 0, _LONGEST_BAR), text(value))
        for place, (label, value) in enumerate(values.items())
    ]
    size = {"width": _WIDTH, "height": _BAR_LINE * len(rows)}
    return Markup(render("report/bars.svg", title=title, rows=rows, colour=_PENS[0].colour, **size))


def _within(y: Axis, start: Point, end: Point) -> tuple[Point, Point] | None:
    """The part of a straight line that lies within the y axis."""
    if max(start.y, end.y) < y.low or min(start.y, end.y) > y.high:
        return None

    def cut(point: Point) -> Point:
        edge = min(max(point.y, y.low), y.high)
        if edge == point.y:
            return point
        return Point(start.x + (end.x - start.x) * (edge - start.y) / (end.y - start.y), edge)

    return cut(start), cut(end)
