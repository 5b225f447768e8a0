"""From HTML to PDF."""

import json
import subprocess
import sys

import pytest

from scoreform import ScoreformError
from scoreform.targets.paper.fonts import COVERAGE, families_for, font_files
from scoreform.targets.paper.pdf import to_pdf
from tests.paper.printing import pages, sizes, words_in

PAGE = "<style>@page {size: 100mm 150mm; margin: 10mm}</style>"


def test_a_page_has_its_size_and_the_same_bytes_each_time(engine):
    pdf = to_pdf(f"{PAGE}<p>Fièvre</p>")
    assert (sizes(pdf), words_in(pdf)) == ([(100, 150)], "Fièvre")
    assert to_pdf(f"{PAGE}<p>Fièvre</p>") == pdf


def test_all_text_is_set_in_the_bundled_fonts_whatever_the_page_asks_for(engine):
    drawing = '<svg width="90" height="30"><text y="20" font-family="serif">a ≥ b</text></svg>'
    (page,) = pages(to_pdf(f'{PAGE}<p style="font-family: monospace">سعال ក្អក</p>{drawing}'))
    fonts = [font["/BaseFont"] for font in page["/Resources"]["/Font"].values()]
    assert len(fonts) >= 3
    assert all("NotoSans" in font for font in fonts)


def test_only_the_fonts_that_the_text_needs_are_loaded():
    assert families_for("Sốt 37,5 °C") == ["NotoSans"]
    assert families_for("ሳል ≥") == ["NotoSans", "NotoSansEthiopic", "NotoSansMath"]


def test_a_character_that_the_fonts_lack_is_named_with_its_passage():
    with pytest.raises(ScoreformError, match=r"cannot print '咳' \(U\+54B3 .*\) in 'A dry 咳'"):
        to_pdf(f"{PAGE}<p>Fine</p><p>A dry 咳</p>")


def test_the_list_of_characters_matches_the_fonts():
    pytest.importorskip("fontTools")
    from tests.paper.font_coverage import coverage

    assert json.loads(COVERAGE.read_text()) == coverage()


def test_the_condensed_fonts_hold_every_character_of_the_main_ones():
    from fontTools.ttLib import TTFont

    main, condensed = (
        [set(TTFont(path).getBestCmap()) for path in font_files(families_for("a", dense))]
        for dense in (False, True)
    )
    assert [a - b for a, b in zip(main, condensed, strict=True)] == [set(), set()]


@pytest.mark.parametrize("direction", ["ltr", "rtl"])
def test_text_that_runs_into_the_margin_is_refused_and_not_shrunk(engine, direction):
    page = f'<html dir="{direction}">{PAGE}<p>'
    assert to_pdf(page + "W" * 15)
    with pytest.raises(ScoreformError, match="wider than the page"):
        to_pdf(page + "W" * 22)


def test_a_file_that_the_page_names_is_not_read(engine, tmp_path):
    style = tmp_path / "mine.css"
    style.write_text("p::after {content: ' private'}")
    link = f'<link rel="stylesheet" href="{style.as_uri()}">'
    assert words_in(to_pdf(f"{link}{PAGE}<p>public</p>")) == "public"


@pytest.mark.slow
def test_python_ends_cleanly_after_many_pages():
    program = """
from scoreform.targets.paper.pdf import to_pdf
for size in range(300):
    to_pdf(f'<p style="font-size: {8 + size / 10}pt">a <b>b</b>')
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
