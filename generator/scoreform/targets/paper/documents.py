"""Everything that is printed for one score in one language."""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import product
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from scoreform.expressions.nodes import to_text
from scoreform.formats.html import render
from scoreform.i18n.localised import LocalisedScore
from scoreform.program.media import Media
from scoreform.system.errors import Problem, ScoreformError
from scoreform.targets.paper import imposition, layout
from scoreform.targets.paper.booklet import Booklet
from scoreform.targets.paper.imposition import SIZES, Size
from scoreform.targets.paper.pdf import Layout, lay_out, written
from scoreform.targets.paper.pictures import logo_address, picture_addresses
from scoreform.targets.paper.practice import Practice, practice_for
from scoreform.targets.paper.register import register_sheets, under_stems

CardSize = Literal["A4", "Letter", "A5"]
ChartSize = Literal["A3", "A2", "A1", "A0"]

CARD_TYPE = (9, 10, 11, 13)
"""The sizes of the main text, in points. The largest that fits on one page is used."""
SMALL_CARD_TYPE = (8, 9)
"""On A5. The first is also for a long card, if that saves a sheet."""
CHART_TYPE = (20, 22, 24, 27, 30, 34)
"""On A2, and in proportion on the other sizes. At 20 points a capital is 5 mm high."""

_CHART_EXTRAS = (
    (("tables", "hints", "example"), 30),
    (("tables", "hints"), 24),
    (("tables",), 22),
    (("hints",), 22),
    ((), 20),
)
"""What a chart holds beside its steps, and the smallest type that each is worth."""
_PANEL_EXTRAS = tuple((extras, CHART_TYPE[0]) for extras, _ in _CHART_EXTRAS[1:])
"""A last panel often has room to spare."""
_CHART_PANELS = {"A3": 1, "A2": 1, "A1": 2, "A0": 3}
"""A long chart is set as pages that stand side by side, on paper that lies on its side."""
_LONG_CHART = 6
"""Pages, with all its extras in large type."""
_CHART_AIR = (0, 0.12, 0.35)
"""More room above and below each line, in ems, so that a short chart fills its page."""
_BACK = {"slip": "head", "is_back": True, "dense": False}
_REGISTER_TYPE = 7
_REGISTER_ROWS = (6, 9, 12, 15)


@dataclass(frozen=True)
class PaperOptions:
    card_size: CardSize = "A4"
    """Also the size of the other sheets. A5 is two cards on an A4 sheet, when the card fits."""
    chart_size: ChartSize | None = None
    """By default A2, or the first larger size that holds all the steps in type for two metres."""
    tiled: bool = False
    """Adds the wall chart cut into sheets for an office printer."""
    logo: Path | None = None
    """A PNG or JPEG file."""

    def __post_init__(self) -> None:
        for kind, size, sizes in (
            ("card", self.card_size, get_args(CardSize)),
            ("chart", self.chart_size or "A2", get_args(ChartSize)),
        ):
            if size not in sizes:
                fix = f"Use one of: {', '.join(sizes)}."
                raise ScoreformError(Problem(f"There is no {kind} size '{size}'.", fix))


class _ChartSheet(NamedTuple):
    panel: Size
    scale: float
    """Of its type."""
    panels: int = 1
    dense: bool = False


class _Printed(NamedTuple):
    html: str
    layout: Layout
    tables_apart: bool
    panels: int = 1
    """How many of its pages go side by side on a sheet."""

    @property
    def sheets(self) -> int:
        """If printed on both sides."""
        return math.ceil(self.layout.pages / 2)


def card_html(localised: LocalisedScore, fingerprint: str) -> str:
    """The card alone, for a screen, as one page that needs no other file."""
    printer = _Printer(localised, fingerprint, PaperOptions())
    return printer.html("card", printer.office, CARD_TYPE[1], slip="foot")


def print_documents(
    localised: LocalisedScore, fingerprint: str, options: PaperOptions | None = None
) -> dict[str, bytes]:
    """Each file's name and content."""
    options = options or PaperOptions()
    printer, language = _Printer(localised, fingerprint, options), localised.language
    small = printer.small_card() if options.card_size == "A5" else None
    card = small or printer.card()
    documents = {
        "card": card,
        **({"tables": printer.tables()} if card.tables_apart else {}),
        "wall-chart": printer.chart(card.tables_apart),
        "register": printer.register(),
        "training": printer.training(),
    }
    files, right_to_left = {}, printer.booklet.script.right_to_left
    for name, document in documents.items():
        file = f"{name}-{language}"
        files[f"{file}.html"] = document.html.encode()
        pdf = written(document.layout, f"{file}.pdf")
        files[f"{file}.pdf"] = imposition.side_by_side(pdf, document.panels, right_to_left)
    if small:
        files[f"card-{language}.pdf"] = imposition.two_up(files[f"card-{language}.pdf"])
    if options.tiled:
        chart = files[f"wall-chart-{language}.pdf"]
        files[f"wall-chart-tiles-{language}.pdf"] = imposition.tiled(chart, printer.office)
    return files


@dataclass(frozen=True)
class _Printer:
    localised: LocalisedScore
    fingerprint: str
    options: PaperOptions

    @cached_property
    def booklet(self) -> Booklet:
        return Booklet(self.localised)

    @cached_property
    def practice(self) -> Practice:
        return practice_for(self.booklet.program, self.booklet.sheets)

    @cached_property
    def logo(self) -> str | None:
        return logo_address(Path(self.options.logo)) if self.options.logo else None

    @cached_property
    def pictures(self) -> dict[Media, str]:
        return picture_addresses(self.booklet.program)

    @property
    def office(self) -> Size:
        return SIZES["Letter" if self.options.card_size == "Letter" else "A4"]

    def html(self, template: str, size: Size, type_size: float, **values: object) -> str:
        html = render(
            f"paper/{template}.html",
            booklet=self.booklet,
            size=size,
            type_size=type_size,
            fingerprint=self.fingerprint,
            logo=self.logo,
            pictures=self.pictures,
            layout=layout,
            result_share=layout.share_of_result(
                self.booklet.result_labels, size.text_width(type_size), self.booklet.is_visit
            ),
            to_text=to_text,
            new_set=set,
            **{"dense": False, "tables_apart": False, **values},
        )
        return layout.with_breaks(html)

    def printed(self, template: str, size: Size, type_size: float, **values: object) -> _Printed:
        html = self.html(template, size, type_size, **values)
        return _Printed(html, lay_out(html), bool(values.get("tables_apart")))

    def card(self) -> _Printed:
        """On as few sheets as can be. A long one is set densely, or has its tables apart."""
        cards = []
        apart = (False, True) if self.booklet.has_tables else (False,)
        ways = list(product(CARD_TYPE[:1], apart, (False, True)))
        for least, tables_apart, dense in [*ways, (SMALL_CARD_TYPE[0], apart[-1], True)]:
            cards.append(self._card(least, dense=dense, tables_apart=tables_apart))
            if cards[-1].sheets == 1:
                break
        return min(cards, key=lambda card: card.sheets)

    def _card(self, least: float, **style: bool) -> _Printed:
        """Nothing but its reply is printed on the back of the referral slip."""
        at = cache(partial(self.printed, "card", self.office, slip="foot", **style))
        card, sizes = at(least), [least, *(size for size in CARD_TYPE if size > least)]
        if card.layout.pages == 1:
            return _fitted(at, sizes)
        # The slip at the foot is taller than its half at the head of the back.
        if card.layout.pages <= 3:
            fitting = sizes[: sizes.index(_largest(at, sizes[:3], pages=2)) + 1]
            for points in reversed(fitting):
                if both_sides := self._two_sided(points, style):
                    return both_sides
        for slip in "apart", "after a blank page":
            if card.layout.pages % 2 == 0:
                card = at(least, slip=slip)
        return card

    def _two_sided(self, points: float, style: Mapping[str, bool]) -> _Printed | None:
        """With the slip at the head of the front, and its reply behind it. The fullest front."""
        whole = self.printed("card", self.office, points, slip="head", **style)
        if whole.layout.pages > 2:
            return None
        back = render("paper/slip.html", booklet=self.booklet, say=self.booklet.say, **_BACK)
        parts = whole.html.split(layout.TURN)
        for front in reversed(range(1, len(parts))):
            html = "".join([*parts[:front], back, *parts[front:]])
            if (pages := lay_out(html)).pages == 2:
                return whole._replace(html=html, layout=pages)
        return None

    def tables(self) -> _Printed:
        return self.printed("tables", self.office, CARD_TYPE[0])

    def small_card(self) -> _Printed | None:
        """Without a slip: there is no room for one."""
        card = _fitted(partial(self.printed, "card", SIZES["A5"], slip=None), SMALL_CARD_TYPE)
        return card if card.layout.pages == 1 else None

    def training(self) -> _Printed:
        return self.printed("training", self.office, CARD_TYPE[0], patients=self.practice.patients)

    def register(self) -> _Printed:
        size = self.office.turned
        columns = register_sheets(self.booklet, size.text_width(_REGISTER_TYPE))
        sheets = [(part, list(under_stems(part))) for part in columns]
        for rows in reversed(_REGISTER_ROWS):
            register = self.printed("register", size, _REGISTER_TYPE, sheets=sheets, rows=rows)
            if register.layout.pages <= len(columns):
                break
        return register

    def chart(self, tables_apart: bool) -> _Printed:
        """The steps come first. The rest is added only while the type stays large."""
        chosen = self.options.chart_size
        size = SIZES[chosen or "A2"]
        scale = size.width / SIZES["A2"].width
        sheets = [_ChartSheet(size, scale)]
        for name in [chosen] if chosen else ["A2", "A1", "A0"]:
            panels, (short, long) = _CHART_PANELS[name], SIZES[name]
            panel = Size(round(long / panels, 1), short) if panels > 1 else SIZES[name]
            sheets += (_ChartSheet(panel, min(scale, 1), panels, dense) for dense in (False, True))

        @cache
        def at(sheet: _ChartSheet, extras: tuple[str, ...], points: float, air: float) -> _Printed:
            example = self.practice.example if "example" in extras else None
            shown = {"with_tables": "tables" in extras, "with_hints": "hints" in extras}
            style = {"air": air, "dense": sheet.dense, "tables_apart": tables_apart}
            chart = self.printed(
                "wall-chart", sheet.panel, points * sheet.scale, example=example, **shown, **style
            )
            return chart._replace(panels=sheet.panels)

        def is_too_small(sheet: _ChartSheet) -> bool:
            return at(sheet, *_CHART_EXTRAS[-1], 0).layout.pages > sheet.panels

        # Each try of a very long chart takes a while, so it is tried on the largest sheet first.
        is_long = at(sheets[0], *_CHART_EXTRAS[0], 0).layout.pages > _LONG_CHART
        for sheet in () if is_long and is_too_small(sheets[-1]) else sheets:
            if sheet != sheets[0] and is_too_small(sheet):
                continue
            for extras, least in _CHART_EXTRAS if sheet.panels == 1 else _PANEL_EXTRAS:
                if at(sheet, extras, least, 0).layout.pages <= sheet.panels:
                    sizes = CHART_TYPE[CHART_TYPE.index(least) :]
                    points = _largest(partial(at, sheet, extras, air=0), sizes, sheet.panels)
                    air = _largest(partial(at, sheet, extras, points), _CHART_AIR, sheet.panels)
                    return at(sheet, extras, points, air)
        longer = (at(sheets[-1], extras, CHART_TYPE[0], 0) for extras, _ in _CHART_EXTRAS[1:])
        return min(longer, key=lambda chart: math.ceil(chart.layout.pages / chart.panels))


def _fitted(at: Callable[[float], _Printed], sizes: Sequence[float]) -> _Printed:
    at = cache(at)
    return at(_largest(at, sizes))


def _largest(at: Callable[[float], _Printed], sizes: Sequence[float], pages: int = 1) -> float:
    """The largest size that fits on so many pages, or else the smallest."""
    return sizes[bisect_left(sizes, True, 1, key=lambda size: at(size).layout.pages > pages) - 1]
