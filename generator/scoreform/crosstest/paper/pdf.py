"""Whether a PDF holds the text of the page that it was made from."""

import re
import unicodedata
from collections import Counter
from threading import Lock
from xml.etree.ElementTree import Element

from scoreform.crosstest.paper.text import MisprintError

_RESHAPED = re.compile("[\u0900-\u109f\u1780-\u17ff\u25cc]")
"""Scripts whose letters combine into shapes that a PDF does not give back as letters."""
_WORD = re.compile(r"[0-9]+(?:[.,][0-9]+)?|[a-zA-Z\u0370-\u052f\u1200-\u137f]+")
_LONGEST_NUMBER = 12
_PDFIUM = Lock()
"""It must not run in two threads at once."""


def check_pdf(pdf: bytes, page: Element) -> bool:
    """Each word and number must be there as often as on the page, and so must each letter.

    False if the page has letters that cannot be compared. Raises `MisprintError`.
    """
    held = _plain(_text_of(pdf))
    text = _plain(" ".join(part for body in page.iter("body") for part in body.itertext()))
    # A line may break inside a long word, but not inside a number that a nurse would read.
    may_break = "".join(
        _WORD.findall(" ".join(w for w in text.split() if len(w) > _LONGEST_NUMBER))
    )
    unbroken = "".join(held.split())
    for word, times in Counter(_WORD.findall(text)).items():
        is_number = word[0].isdigit() and word not in may_break
        if (held if is_number else unbroken).count(word) < times:
            raise MisprintError(f"The PDF lacks '{word}', which is on the page that was checked.")
    if lost := Counter(filter(str.isalnum, _RESHAPED.sub("", text))) - Counter(held):
        raise MisprintError(f"The PDF lacks '{min(lost)}', which is on the page that was checked.")
    return not _RESHAPED.search(text)


def _text_of(pdf: bytes) -> str:
    from pypdfium2 import PdfDocument

    with _PDFIUM, PdfDocument(pdf) as document:
        return " ".join(page.get_textpage().get_text_range() for page in document)


def _plain(text: str) -> str:
    """Without ligatures, accents and the forms that Arabic letters take when they join."""
    apart = unicodedata.normalize("NFKD", text)
    return "".join(c for c in apart if unicodedata.category(c) not in ("Mn", "Cf"))
