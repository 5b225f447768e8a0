"""Page sizes, and finished pages rearranged for an office printer."""

import math
from io import BytesIO
from itertools import product
from string import ascii_uppercase
from typing import TYPE_CHECKING, NamedTuple

from scoreform.targets.paper.pdf import POINTS_PER_MM, to_pdf

if TYPE_CHECKING:
    from pypdf import PageObject, PdfWriter


class Size(NamedTuple):
    """In millimetres."""

    width: float
    height: float

    @property
    def turned(self) -> "Size":
        return Size(self.height, self.width)

    @property
    def margin(self) -> float:
        return round(min(self) / 19, 1)

    @property
    def narrow_margin(self) -> float:
        """On A4, about the least that an office printer leaves."""
        return round(min(self) / 28, 1)

    def text_width(self, type_size: float) -> float:
        """In ems of this many points."""
        return (self.width - 2 * self.margin) * POINTS_PER_MM / type_size


SIZES = {
    "A5": Size(148, 210),
    "A4": Size(210, 297),
    "Letter": Size(215.9, 279.4),
    "A3": Size(297, 420),
    "A2": Size(420, 594),
    "A1": Size(594, 841),
    "A0": Size(841, 1189),
}

_BORDER = 7
"""Around a tile, in millimetres: an office printer cannot print to the edge."""
_TRIMMED = 14
"""Of a chart's blank margin, so that an A2 chart takes four A4 sheets."""
_FRAME = """<div style="margin-left: {border}mm">
  <div style="padding-top: 4mm; line-height: 3mm">{name}</div>
  <div style="width: {width}mm; height: {height}mm; box-sizing: border-box; border: 0.1mm dashed">
  </div>
</div>"""


def two_up(card: bytes) -> bytes:
    """One A5 page, twice on an A4 sheet, with a line to cut along."""
    (page,) = _opened(card).pages
    line = '<div style="height: 200mm; margin: 5mm 0 0 148.5mm; border-left: 0.2mm dashed"></div>'
    sheets = _guides(SIZES["A4"].turned, [line])
    for left in 0, 149:
        sheets.pages[0].merge_translated_page(page, left * POINTS_PER_MM, 0)
    return _saved(sheets)


def side_by_side(document: bytes, panels: int, right_to_left: bool) -> bytes:
    """So many pages on each sheet."""
    if panels == 1:
        return document
    from pypdf import PdfWriter

    pages, sheets = _opened(document).pages, PdfWriter()
    width, height = pages[0].mediabox.width, pages[0].mediabox.height
    for place, page in enumerate(pages):
        if not place % panels:
            sheet = sheets.add_blank_page(width * panels, height)
        panel = panels - 1 - place % panels if right_to_left else place % panels
        sheet.merge_translated_page(page, width * panel, 0)
    return _saved(sheets)


def tiled(chart: bytes, sheet: Size) -> bytes:
    """Each page over several sheets, which are trimmed at the dashed line and joined."""
    from pypdf.generic import RectangleObject

    pages = _opened(chart).pages
    paper = _size_of(pages[0])
    whole = Size(paper.width - 2 * _TRIMMED, paper.height - 2 * _TRIMMED)

    def counts(tile: Size) -> tuple[int, int]:
        across, down = (round(a / (b - 2 * _BORDER), 2) for a, b in zip(whole, tile, strict=True))
        return math.ceil(across), math.ceil(down)

    sheet = min(sheet, sheet.turned, key=lambda tile: math.prod(counts(tile)))
    across, down = counts(sheet)
    width, height = whole.width / across, whole.height / down
    tiles = list(product(range(len(pages)), range(down), range(across)))
    names = (f"{row + 1}{ascii_uppercase[column]}" for _, row, column in tiles)
    frames = [_FRAME.format(border=_BORDER, width=width, height=height, name=n) for n in names]
    sheets = _guides(sheet, frames)
    for target, (page, row, column) in zip(sheets.pages, tiles, strict=True):
        left, top = _TRIMMED + column * width, paper.height - _TRIMMED - row * height
        box = (left, top - height, left + width, top)
        pages[page].cropbox = RectangleObject([mm * POINTS_PER_MM for mm in box])
        right, up = _BORDER - left, sheet.height - _BORDER - top
        target.merge_translated_page(pages[page], right * POINTS_PER_MM, up * POINTS_PER_MM)
    return _saved(sheets)


def _guides(size: Size, pages: list[str]) -> "PdfWriter":
    style = f"@page {{size: {size.width}mm {size.height}mm; margin: 0}}"
    style += "body {margin: 0; font-size: 8pt}"
    body = '<div style="break-before: page"></div>'.join(pages)
    return _opened(to_pdf(f"<style>{style}</style>{body}"))


def _size_of(page: "PageObject") -> Size:
    return Size(page.mediabox.width / POINTS_PER_MM, page.mediabox.height / POINTS_PER_MM)


def _opened(content: bytes) -> "PdfWriter":
    from pypdf import PdfWriter

    return PdfWriter(clone_from=BytesIO(content))


def _saved(document: "PdfWriter") -> bytes:
    for page in document.pages:
        page.compress_content_streams()
    document.write(stream := BytesIO())
    return stream.getvalue()
