"""HTML to PDF, with PlutoPrint or, where that has no wheel, WeasyPrint.

A page gives its size and margins in `@page`, in millimetres, and is laid out with tables and flex:
the two engines disagree on named sizes other than A4, and on grid. Its text is always set in the
bundled fonts. It can hold inline SVG and `data:` images. No file or address in it is ever opened.
"""

import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from html import unescape
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from struct import iter_unpack
from typing import TYPE_CHECKING, Any, NamedTuple

from scoreform.system.errors import Problem, ScoreformError
from scoreform.targets.paper.fonts import families_for, font_files

if TYPE_CHECKING:
    from plutoprint import ResourceData

ENGINE = "plutoprint" if find_spec("plutoprint") else "weasyprint"

_FONT_URL = "font:"
_CONDENSED = ' data-type="condensed">'
"""The end of a tag, which the page's own text cannot hold unescaped."""
_A4_WIDTH = 210
POINTS_PER_MM = 72 / 25.4
_SLACK = 1.01
"""A border may hang over the margin."""
_NO_DATE = "2000-01-01T00:00:00Z"
"""In place of the clock, so that two runs give the same bytes."""


class Layout(NamedTuple):
    pages: int
    is_too_wide: Callable[[], bool]
    write: Callable[[], bytes]


def to_pdf(html: str) -> bytes:
    """Raises `ScoreformError` for a character that the fonts lack, or content off the page."""
    return written(lay_out(html))


def written(layout: Layout, name: str | None = None) -> bytes:
    if layout.is_too_wide():
        cause = "Something is wider than the page, and would be shrunk or cut off."
        raise ScoreformError(Problem(cause, "Shorten the longest word or number.", name))
    return layout.write()


def lay_out(html: str) -> Layout:
    """The pages before they are written, for trying what fits."""
    families = families_for(unescape(re.sub("<[^>]*>", "\n", html)), _CONDENSED in html)
    fonts = {path.name: path for path in font_files(families)}
    faces = (
        f"@font-face {{font-family: Bundled{name.partition('-')[0]}; src: url({_FONT_URL}{name});"
        f" font-weight: {'bold' if 'Bold' in name else 'normal'}}}"
        for name in fonts
    )
    listed = ", ".join(f"Bundled{family}" for family in families)
    choice = f"{{font-family: {listed} !important}}"
    style = f"{''.join(faces)} * {choice} @page {choice}"
    # WeasyPrint styles a drawing apart from its page.
    html = re.sub(r"<svg\b[^>]*(?<!/)>", rf"\g<0><style>text, tspan {choice}</style>", html)
    engine = _plutoprint if ENGINE == "plutoprint" else _weasyprint
    return engine(html, style, {_FONT_URL + name: font for name, font in fonts.items()})


def _plutoprint(html: str, style: str, fonts: Mapping[str, Path]) -> Layout:
    import plutoprint

    class Fetcher(plutoprint.ResourceFetcher):
        def fetch_url(self, url: str) -> plutoprint.ResourceData:
            return _plutoprint_font(fonts[url]) if url in fonts else plutoprint.ResourceData(b"")

    width = _text_width(html) * plutoprint.UNITS_MM

    def loaded(more_style: str = "") -> plutoprint.Book:
        # The width of the document is measured in a window of this size.
        book = plutoprint.Book(plutoprint.PageSize(width, width), plutoprint.PAGE_MARGINS_NONE)
        book.custom_resource_fetcher = Fetcher()
        book.load_html(html, user_style=style + more_style)
        book.set_metadata(plutoprint.PDF_METADATA_CREATION_DATE, _NO_DATE)
        book.set_metadata(plutoprint.PDF_METADATA_MODIFICATION_DATE, _NO_DATE)
        return book

    def is_too_wide() -> bool:
        # It sees only what runs over on the right.
        measured = loaded("* {direction: ltr !important}") if 'dir="rtl"' in html else book
        return measured.get_document_width() > measured.get_viewport_width() * _SLACK

    def write() -> bytes:
        book.write_to_pdf_stream(stream := BytesIO())
        return stream.getvalue()

    book = loaded()
    return Layout(book.get_page_count(), is_too_wide, write)


def _text_width(html: str) -> float:
    """In millimetres, between the margins of the page."""
    size = re.search(r"@page[^}]*?\bsize: ([\d.]+)mm", html)
    margins = re.search(r"@page[^}]*?\bmargin: (?:[\d.]+mm )?([\d.]+)mm(?: [\d.]+mm)?[;}]", html)
    return (float(size[1]) if size else _A4_WIDTH) - 2 * (float(margins[1]) if margins else 0)


@cache
def _plutoprint_font(path: Path) -> "ResourceData":
    """In the engine's own memory: it keeps fonts after Python has ended, and frees them then."""
    import plutoprint

    address = f"data:font/ttf;base64,{b64encode(path.read_bytes()).decode()}"
    return plutoprint.default_resource_fetcher.fetch_url(address)


def _weasyprint(html: str, style: str, fonts: Mapping[str, Path]) -> Layout:
    import weasyprint
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import URLFetcher, URLFetcherResponse

    class Fetcher(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: object = None) -> Any:
            if url in fonts:
                return URLFetcherResponse(url, fonts[url].read_bytes())
            return super().fetch(url)

    fetcher, faces = Fetcher(allowed_protocols=["data"]), FontConfiguration()
    sheet = weasyprint.CSS(string=style, url_fetcher=fetcher, font_config=faces)
    page = weasyprint.HTML(string=html, url_fetcher=fetcher)
    document = page.render(font_config=faces, stylesheets=[sheet])

    write = cache(document.write_pdf)

    def is_too_wide() -> bool:
        from pypdf import PdfReader

        reach = _text_width(html) * POINTS_PER_MM / 2 * _SLACK
        pages = PdfReader(BytesIO(write())).pages
        return any(abs(x - p.mediabox.width / 2) > reach for p in pages for x in _text_edges(p))

    return Layout(len(document.pages), is_too_wide, write)


def _text_edges(page: Any) -> Iterator[float]:
    """How far from the left each run of text starts and ends, on a page that WeasyPrint wrote."""
    from pypdf import Transformation

    fonts = page["/Resources"]["/Font"]
    widths = {name: _glyph_widths(fonts[name]) for name in fonts}
    states, line, x = [Transformation()], Transformation(), 0.0
    for operands, operator in page.get_contents().operations:
        match operator:
            case b"q":
                states.append(states[-1])
            case b"Q":
                states.pop()
            case b"cm":
                states[-1] = Transformation(operands).transform(states[-1])
            case b"Tm":
                line, x = Transformation(operands).transform(states[-1]), 0.0
            case b"Tf":
                font, size = operands
            case b"TJ":
                start = x
                x += sum(_advance(part, widths[font]) for part in operands[0]) * size / 1000
                yield from (line.apply_on((edge, 0.0))[0] for edge in (start, x))


def _advance(part: Any, widths: Mapping[int, float]) -> float:
    """A part of a run is a step backwards, or glyphs of two bytes each."""
    if isinstance(part, int | float):
        return -part
    return sum(widths[glyph] for (glyph,) in iter_unpack(">H", part.original_bytes))


def _glyph_widths(font: Any) -> dict[int, float]:
    listed = font["/DescendantFonts"][0]["/W"]
    runs = zip(listed[::2], listed[1::2], strict=True)
    return {glyph: width for first, run in runs for glyph, width in enumerate(run, first)}
