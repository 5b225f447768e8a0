"""Sizes, page counts, options, scripts and awkward text."""

import re
from xml.etree.ElementTree import fromstring

import pytest

from scoreform import ScoreformError
from scoreform.definition.library import library_ids
from scoreform.releasing.release import prepare
from scoreform.targets.paper.imposition import side_by_side
from scoreform.targets.paper.pdf import to_pdf
from tests.paper.printing import (
    cross_tested,
    from_library,
    lines,
    pages,
    png,
    printed,
    sizes,
    texts,
    words_in,
)
from tests.support import defined

A4, A4_TURNED, A2 = (210, 297), (297, 210), (420, 594)
A1_TURNED, A0_TURNED = (841, 594), (1189, 841)
LARGER_CHARTS = {
    "child-imci-who": A0_TURNED,
    "tb-child-who-a": A1_TURNED,
    "tbm-full-dong": A1_TURNED,
}
DOCUMENTS = ("card", "wall-chart", "register", "training")


def one_sign(text):
    """A score in which every text is this one."""
    quoted = "'" + text.replace("'", "''") + "'"
    return defined(f"""
        issued_by: {quoted}
        questions:
          sign: {{ask: {quoted}, hint: {quoted}, optional: yes}}
          size: {{ask: Size, unit: u, range: 0 to 9}}
        rules: [{{if: sign and size > 8, result: high}}]
        points:
          sign: {{label: {quoted}, if: sign, add: 1}}
        results:
          high: {{from: 1, label: {quoted}, action: {quoted}, colour: red}}
          low: {{action: Go home.}}
        if_undecided: {quoted}
    """)


def test_the_auld_card_and_chart_are_one_page_each(engine):
    files = printed("tb-hiv-auld@1")
    assert files.keys() == {f"{name}-en.{kind}" for name in DOCUMENTS for kind in ("pdf", "html")}
    assert [sizes(files[f"{name}-en.pdf"]) for name in DOCUMENTS] == [
        [A4],
        [A2],
        [A4_TURNED],
        [A4, A4],
    ]
    assert "53.4" in words_in(files["card-en.pdf"])


def test_two_runs_give_the_same_bytes(engine):
    options = {"card_size": "A5", "tiled": True}
    assert printed("sepsis-qsofa@1", **options) == printed("sepsis-qsofa@1", **options)


@pytest.mark.slow_except("sepsis-qsofa", "tb-hiv-auld", "tb-child-smith", "hcv-hiv-buyze")
@pytest.mark.parametrize("score", library_ids())
def test_each_score_has_one_sheet_and_one_chart_and_no_text_is_below_the_stated_size(score):
    files = from_library(score)
    assert sizes(files["card-en.pdf"]) in ([A4], [A4, A4])
    assert sizes(files["wall-chart-en.pdf"]) == [LARGER_CHARTS.get(score, A2)]
    on_card = 8 if score == "child-imci-who" else 9
    for name, (main, least) in ("card", (on_card, 7)), ("wall-chart", (20, 11)):
        style = files[f"{name}-en.html"].decode()
        assert float(re.search(r"html \{ font: ([\d.]+)pt", style)[1]) >= main
        assert min(map(float, re.findall(r"font-size: ([\d.]+)pt", style))) >= least


@pytest.mark.slow
@pytest.mark.parametrize(
    ("score", "code", "points"), [("tb-hiv-visit", "fr", 20), ("tbm-screen-dong", "vi", 20)]
)
def test_a_chart_that_is_longer_in_translation_is_still_one_page(score, code, points):
    files = printed(score, code)
    assert sizes(files[f"wall-chart-{code}.pdf"]) == [A2]
    assert (
        float(re.search(rb"html \{ font: ([\d.]+)pt", files[f"wall-chart-{code}.html"])[1])
        >= points
    )


@pytest.mark.slow
def test_a_chosen_chart_size_is_kept_and_the_type_does_not_shrink():
    files = printed("tbm-full-dong", chart_size="A2")
    assert sizes(files["wall-chart-en.pdf"]) == [A2, A2]
    assert b"html { font: 20" in files["wall-chart-en.html"]


@pytest.mark.parametrize(("right_to_left", "order"), [(False, "ABC"), (True, "BAC")])
def test_the_panels_of_a_chart_stand_in_the_order_of_reading(right_to_left, order):
    panels = "".join(f'<p style="break-before: page">{letter}</p>' for letter in "BC")
    pdf = to_pdf(f"<style>@page {{size: 100mm 150mm; margin: 10mm}}</style><p>A</p>{panels}")
    joined, found = side_by_side(pdf, 2, right_to_left), []
    for sheet, page in enumerate(pages(joined)):
        page.extract_text(
            visitor_text=lambda text, cm, *_, at=sheet: found.append((at, cm[4], text.strip()))
        )
    assert sizes(joined) == [(200, 150)] * 2
    assert "".join(text for *_, text in sorted(found)) == order


def test_long_tables_are_printed_once_apart_from_the_card_and_short_ones_are_on_it():
    files = from_library("child-wasting-who")
    assert "Table 1 – Weight-for-height" in words_in(files["tables-en.pdf"])
    assert not lines(fromstring(files["card-en.html"]), "block")
    for name in "card", "wall-chart":
        assert "See the separate sheets “Look-up tables”." in words_in(files[f"{name}-en.pdf"])
    assert "tables-en.pdf" not in from_library("tb-hiv-auld")


@pytest.mark.slow
@pytest.mark.parametrize("signs", range(100, 175, 15))
def test_the_slip_of_a_long_card_is_on_the_front_of_its_last_sheet(signs):
    questions = ", ".join(f"q{n}: {{ask: Size {n}, range: 0 to 9}}" for n in range(signs))
    items = ", ".join(f"p{n}: {{if: q{n} > 4, add: 1}}" for n in range(signs))
    definition = defined(f"""
        questions: {{{questions}}}
        points: {{{items}}}
        results: {{high: {{from: 9, action: Refer.}}, low: {{action: Go home.}}}}
    """)
    card = pages(printed(definition)["card-en.pdf"])
    assert len(card) in (3, 5, 7)
    assert "Referral slip" in card[-1].extract_text()


def test_every_page_names_its_score_version_and_fingerprint():
    footer = f"tbm-full-dong · v1 · {prepare('tbm-full-dong@1').fingerprint} · en"
    card = pages(from_library("tbm-full-dong@1")["card-en.pdf"])
    assert len(card) > 1
    assert all(footer in " ".join(page.extract_text().split()) for page in card)


def test_each_document_says_who_it_is_for_and_how_far_to_trust_it():
    for name in DOCUMENTS:
        words = words_in(from_library("sepsis-qsofa@1")[f"{name}-en.pdf"])
        assert "Not for: Children" in words
        assert "Numbers from a secondary source" in words


@pytest.mark.parametrize(("chart", "size"), [("A3", (297, 420)), ("A1", (594, 841))])
def test_other_sizes(engine, chart, size):
    files = printed("tb-hiv-auld@1", card_size="Letter", chart_size=chart)
    assert set(sizes(files["card-en.pdf"])) == {(216, 279)}
    assert sizes(files["register-en.pdf"]) == [(279, 216)]
    assert sizes(files["wall-chart-en.pdf"]) == [size]


def test_an_unknown_size_is_refused():
    with pytest.raises(ScoreformError, match="no chart size 'B1'"):
        printed("sepsis-qsofa@1", chart_size="B1")


def test_a_small_card_is_printed_twice_on_a_sheet_and_a_large_one_is_not(engine):
    small = printed("sepsis-qsofa@1", card_size="A5")["card-en.pdf"]
    assert (sizes(small), words_in(small).count("Client ID")) == ([A4_TURNED], 2)
    assert set(sizes(printed("tb-child-who-a@1", card_size="A5")["card-en.pdf"])) == {A4}


def test_an_a2_chart_is_tiled_over_four_sheets(engine):
    tiles = printed("sepsis-qsofa@1", tiled=True)["wall-chart-tiles-en.pdf"]
    assert sizes(tiles) == [A4] * 4
    assert [page.extract_text().split()[0] for page in pages(tiles)] == ["1A", "1B", "2A", "2B"]


def test_a_logo_and_the_ministry_are_on_every_document(engine, tmp_path):
    (logo := tmp_path / "logo.png").write_bytes(png(900, 60))
    files = printed(one_sign("Ministry of Health"), logo=logo)
    for name in DOCUMENTS:
        assert b"/Subtype /Image" in files[f"{name}-en.pdf"]
        assert texts(fromstring(files[f"{name}-en.html"]), "issuer") == ["Ministry of Health"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        (b"<svg/>", "not a picture"),
        (png(9, 9)[:20], "not a picture"),
        (png(9, 9) + bytes(2_000_000), "too large"),
    ],
    ids=["absent", "drawing", "cut short", "huge"],
)
def test_a_bad_logo_is_refused(engine, tmp_path, content, cause):
    if content:
        (tmp_path / "logo.png").write_bytes(content)
    with pytest.raises(ScoreformError, match=f"logo.png: The logo.* {cause}"):
        printed("sepsis-qsofa@1", logo=tmp_path / "logo.png")


@pytest.mark.parametrize(
    "text", ["<script>alert(1)</script>", '"}</style>{{ 7*7 }} &amp; {value}', "1 to 2", "\\g<0>"]
)
def test_hostile_text_stays_text(engine, text):
    files = printed(definition := one_sign(text))
    cross_tested(definition, files)
    for name in DOCUMENTS:
        assert texts(fromstring(files[f"{name}-en.html"]), "issuer") == [text]
        assert text in words_in(files[f"{name}-en.pdf"])


@pytest.mark.parametrize(
    ("text", "part"), [("one more jumbo " * 100, "j"), ("Q" * 300, "Q")], ids=["words", "one word"]
)
def test_long_labels_wrap_and_flow_on_with_nothing_lost(engine, text, part):
    files = printed(one_sign(text.strip()))
    for name in DOCUMENTS:
        written = "".join(fromstring(files[f"{name}-en.html"]).find("body").itertext())
        assert words_in(files[f"{name}-en.pdf"]).count(part) >= written.count(part)


def test_a_glyph_that_the_fonts_lack_stops_the_printing():
    with pytest.raises(ScoreformError, match="cannot print '🤒'"):
        printed(one_sign("Fever 🤒"))


@pytest.mark.slow
def test_two_hundred_items_flow_over_several_pages():
    numbers = range(200)
    questions = ", ".join(f"q{n}: {{ask: Sign {n}.}}" for n in numbers)
    items = ", ".join(f"p{n}: {{label: Sign {n}., if: q{n}, add: {n % 3 + 1}}}" for n in numbers)
    definition = defined(f"""
        questions: {{{questions}}}
        points: {{{items}}}
        results: {{high: {{from: 200, action: Refer.}}, low: {{action: Go home.}}}}
    """)
    files = printed(definition)
    assert cross_tested(definition, files).sent_to_phone == 0
    assert len(pages(files["card-en.pdf"])) > 1
    assert len(re.findall(r"Sign \d+\.", words_in(files["card-en.pdf"]))) == 200


def test_french_has_decimal_commas():
    files = printed("tb-hiv-auld@1", "fr")
    assert lines(fromstring(files["card-fr.html"]), "block")[1][1] == "18,4"
    assert cross_tested("tb-hiv-auld@1", files, "fr").cells >= 121


def test_arabic_runs_from_right_to_left(engine):
    files = printed("tb-empiric-baik@1", "ar")
    assert fromstring(files["card-ar.html"]).get("dir") == "rtl"
    assert sizes(files["card-ar.pdf"]) in ([A4], [A4, A4])
    assert sizes(files["wall-chart-ar.pdf"]) == [A2]
    assert cross_tested("tb-empiric-baik@1", files, "ar").sent_to_phone == 0


def test_a_typed_up_register_is_a_table_that_batch_reads(cli, tmp_path):
    _, names, allowed, *rows = lines(
        fromstring(from_library("tb-hiv-auld@1")["register-en.html"]), "register"
    )
    assert (allowed[names.index("sex")], len(rows)) == ("female / male", 15)
    typed = "7,North,2025-01-31,male,no,yes,no,no,no,36.8,60,160,unknown,8 to 11,Undecided,"
    (tmp_path / "typed.csv").write_text(f"{','.join(names)}\n{typed}\n")
    assert cli("batch", "tb-hiv-auld@1", "typed.csv", "--out", "scored.csv").status == 0
    assert ",8,11,,undecided," in (tmp_path / "scored.csv").read_text().replace(".0", "")


def test_a_wide_register_goes_on_over_sheets_that_each_have_the_client_id():
    score = prepare("tb-child-who-a@1").definition.score
    page = fromstring(from_library("tb-child-who-a@1")["register-en.html"])
    sheets = [row for row in lines(page, "register") if row[0] == "client_id"]
    assert len(sheets) == 2
    assert [name for row in sheets for name in row if name in score.questions] == [*score.questions]
