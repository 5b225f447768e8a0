"""Everything that is printed for one score in one language."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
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
ChartSize = Literal["A3", "A2", "A1"]

CARD_TYPE = (9, 10, 11, 13)
"""The sizes of the main text, in points. The largest that fits on one page is used."""
SMALL_CARD_TYPE = (8, 9)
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
_LONG_CHARTS = ((False, 20), (True, 20), (True, 18), (True, 16))
"""Whether a long chart is dense, and its type. The first that takes the fewest pages is used."""
_CHART_AIR = (0, 0.12, 0.35)
"""More room above and below each line, in ems, so that a short chart fills its page."""
_REGISTER_TYPE = 7
_REGISTER_ROWS = (6, 9, 12, 15)


@dataclass(frozen=True)
class PaperOptions:
    card_size: CardSize = "A4"
    """Also the size of the other sheets. A5 is two cards on an A4 sheet, when the card fits."""
    chart_size: ChartSize = "A2"
    tiled: bool = False
    """Adds the wall chart cut into sheets for an office printer."""
    logo: Path | None = None
    """A PNG or JPEG file."""

    def __post_init__(self) -> None:
        for kind, size, sizes in (
            ("card", self.card_size, get_args(CardSize)),
            ("chart", self.chart_size, get_args(ChartSize)),
        ):
            if size not in sizes:
                fix = f"Use one of: {', '.join(sizes)}."
                raise ScoreformError(Problem(f"There is no {kind} size '{size}'.", fix))


class _Printed(NamedTuple):
    html: str
    layout: Layout
    tables_apart: bool

    @property
    def sheets(self) -> int:
        """If printed on both sides."""
        return math.ceil(self.layout.pages / 2)


def card_html(
    localised: LocalisedScore, fingerprint: str, options: PaperOptions | None = None
) -> str:
    """The card alone, for a screen, as one page that needs no other file."""
    printer = _Printer(localised, fingerprint, options or PaperOptions())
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
    files = {}
    for name, (html, pages, _) in documents.items():
        files[f"{name}-{language}.html"] = html.encode()
        files[f"{name}-{language}.pdf"] = written(pages, f"{name}-{language}.pdf")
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
        for tables_apart, dense in product((False, True), repeat=2):
            cards.append(self._card(dense=dense, tables_apart=tables_apart))
            if cards[-1].sheets == 1:
                break
        return min(cards, key=lambda card: card.sheets)

    def _card(self, **style: bool) -> _Printed:
        """Nothing is printed on the back of the referral slip."""
        at = cache(partial(self.printed, "card", self.office, slip="foot", **style))
        card = at(CARD_TYPE[0])
        if card.layout.pages == 1:
            return _fitted(at, CARD_TYPE)
        if card.layout.pages == 2:
            sizes = CARD_TYPE[: CARD_TYPE.index(int(_largest(at, CARD_TYPE[:3], pages=2))) + 1]
            for html in (h for points in reversed(sizes) for h in self._two_sided(points, style)):
                if (pages := lay_out(html)).pages == 2:
                    return card._replace(html=html, layout=pages)
        for slip in "apart", "after a blank page":
            if card.layout.pages % 2 == 0:
                card = at(CARD_TYPE[0], slip=slip)
        return card

    def _two_sided(self, points: float, style: Mapping[str, bool]) -> Iterator[str]:
        """With the slip at the head of the front, and a gap behind it. The fullest front first."""
        parts = self.html("card", self.office, points, slip="head", **style).split(layout.TURN)
        for front in reversed(range(1, len(parts))):
            yield "".join([*parts[:front], '<div class="back-of-slip"></div>', *parts[front:]])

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
        size = SIZES[self.options.chart_size]
        scale = size.width / SIZES["A2"].width

        @cache
        def at(extras: tuple[str, ...], points: float, air: float, dense: bool = False) -> _Printed:
            example = self.practice.example if "example" in extras else None
            shown = {"with_tables": "tables" in extras, "with_hints": "hints" in extras}
            style = {"air": air, "dense": dense, "tables_apart": tables_apart}
            return self.printed(
                "wall-chart", size, points * scale, example=example, **shown, **style
            )

        for extras, least in _CHART_EXTRAS:
            if at(extras, least, 0).layout.pages == 1:
                sizes = CHART_TYPE[CHART_TYPE.index(least) :]
                points = _largest(partial(at, extras, air=0), sizes)
                return at(extras, points, _largest(partial(at, extras, points), _CHART_AIR))
        dense, points = min(_LONG_CHARTS, key=lambda way: at((), way[1], 0, way[0]).layout.pages)
        longer = (at(extras, points, 0, dense) for extras, _ in _CHART_EXTRAS[1:])
        return min(longer, key=lambda chart: chart.layout.pages)


def _fitted(at: Callable[[float], _Printed], sizes: Sequence[float]) -> _Printed:
    at = cache(at)
    return at(_largest(at, sizes))


def _largest(at: Callable[[float], _Printed], sizes: Sequence[float], pages: int = 1) -> float:
    """The largest size that fits on so many pages, or else the smallest."""
    return sizes[bisect_left(sizes, True, 1, key=lambda size: at(size).layout.pages > pages) - 1]
