"""Printing a score, and looking at what came out."""

import struct
import zlib
from functools import cache
from io import BytesIO
from xml.etree.ElementTree import fromstring

from pypdf import PdfReader

from scoreform.cases.plan import plan_for
from scoreform.crosstest.paper.check import check_paper
from scoreform.crosstest.paper.text import every, text_of
from scoreform.releasing.release import prepare
from scoreform.targets.paper.documents import PaperOptions, card_html, print_documents
from tests.support import defined


def printed(score, language="en", **options):
    release = prepare(score, [language])
    return print_documents(release.localisations[0], release.fingerprint, PaperOptions(**options))


from_library = cache(printed)


def cross_tested(score, files=None, language="en"):
    release = prepare(score, [language])
    files = files or printed(score, language)
    program = release.definition.program
    return check_paper(program, release.localisations, files, plan_for(program).cases())


def card(score):
    """Of a library score, or of a definition's body. A made-up one is cross-tested first."""
    if "\n" not in score:
        return fromstring(card_html(prepare(score).localisations[0], "0123456789ab"))
    files = printed(definition := defined(score))
    cross_tested(definition, files)
    return fromstring(files["card-en.html"])


def texts(page, *classes):
    return [text_of(part) for part in every(page, *classes)]


def lines(page, *classes):
    """The cells of each row of these tables."""
    rows = (row for table in every(page, *classes) for row in table if row.tag == "tr")
    return [[text_of(cell) for cell in row] for row in rows]


def png(width, height):
    def chunk(kind, content):
        check = zlib.crc32(kind + content)
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", check)

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes((width + 1) * height)))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def pages(pdf):
    return PdfReader(BytesIO(pdf)).pages


def sizes(pdf):
    """Each page's, in millimetres."""
    boxes = (page.mediabox for page in pages(pdf))
    return [(round(box.width * 25.4 / 72), round(box.height * 25.4 / 72)) for box in boxes]


def words_in(pdf):
    return " ".join(" ".join(page.extract_text() for page in pages(pdf)).split())
