"""Scoring from the printed page agrees with the evaluator, and a misprint is caught."""

import pytest

from scoreform import ScoreformError
from scoreform.definition.library import library_ids, load
from scoreform.i18n.translation import available_languages
from scoreform.targets.paper import tables
from tests.paper.printing import cross_tested, from_library
from tests.support import MADE_UP


@pytest.mark.slow_except("sepsis-qsofa", "tb-hiv-auld", "tb-child-smith", "hcv-hiv-buyze")
@pytest.mark.parametrize("score", library_ids())
def test_each_score_agrees_and_needs_the_phone_only_for_a_grid_or_rounded_points(score):
    check = cross_tested(score, from_library(score))
    needs_phone = score in ("child-imci-who", "child-wasting-who", "hcv-hiv-buyze", "tbm-full-dong")
    assert check.sent_to_phone < check.cases / 2
    assert bool(check.sent_to_phone) == needs_phone


@pytest.mark.slow_except(
    "bedside", "early-warning", "linked", "mood", "questionnaire", "sick-child", "tree", "z-score"
)
@pytest.mark.parametrize("path", sorted(MADE_UP.glob("*.yaml")), ids=lambda path: path.stem)
def test_scores_that_stretch_the_language_agree(path):
    check = cross_tested(path, from_library(path))
    is_beyond_a_pen = path.stem == "formulas-in-conditions"
    assert (check.sent_to_phone < check.cases / 2) != is_beyond_a_pen


@pytest.mark.slow
@pytest.mark.parametrize("score", library_ids())
def test_each_translation_agrees(score):
    for language in available_languages(load(score)):
        assert cross_tested(score, language=language).cases


@pytest.mark.parametrize(
    ("score", "document", "right", "wrong", "cause"),
    [
        ("tb-hiv-auld@1", "card", "<td>53.4<", "<td>53.5<", "holds at height = 170, weight = 53.5"),
        ("tb-hiv-auld@1", "card", "<td>89.5<", "<td>89.4<", "fails at height = 220"),
        ("tb-hiv-auld@1", "card", "<td>53.4<", "<td>—<", "fails at height = 170"),
        ("tb-hiv-auld@1", "card", "Total 2 to 7:", "Total 2 to 8:", "For a missing answer"),
        ("tb-hiv-auld@1", "card", "shown or less", "shown or more", "wrongly says"),
        ("tb-hiv-auld@1", "card", ">+6<", ">+5<", "paper gives"),
        ("tb-hiv-auld@1", "card", ">+6<", ">six<", "where a number should"),
        ("tb-hiv-auld@1", "card", "above 37.5 °C", "37.5 °C or more", "temperature=37.5"),
        ("tb-hiv-auld@1", "card", "below 8 g/dL", "below 8 g/L", "not a limit"),
        ("tb-hiv-auld@1", "wall-chart", "Total 2 to 10", "Total 3 to 10", "'moderate'"),
        ("tb-hiv-auld@1", "card", "Any of these", "All of these", "paper gives"),
        ("tb-hiv-auld@1", "card", "Sex: Male", "Sex: Female", "stands for 'Sex: Male'"),
        ("tb-hiv-auld@1", "card", "Do not start", "Start", "not the result 'high'"),
        ("tb-hiv-auld@1", "card", 'class="undecided"', "", "when an answer is missing"),
        (
            "tb-hiv-auld@1",
            "card",
            '"points.smoked">Ever smoked</span></b>',
            '"points.male">Male</span></b>',
            "quick",
        ),
        ("tb-hiv-auld@1", "training", ">8 to 11<", ">8<", "worked patient"),
        ("tb-hiv-auld@1", "training", ">37.6 °C<", ">37.5 °C<", "worked patient"),
        ("sepsis-qsofa@1", "wall-chart", 'class="total">', 'class="total">1', "worked patient"),
        ("tb-empiric-baik@1", "card", "<td>32%<", "<td>33%<", "is 33% at total = 5"),
        ("tb-empiric-baik@1", "card", "Count as: Yes", "Count as: No", "over_two_weeks=unknown"),
        ("tb-empiric-baik@1", "card", 'class="marked"', "", "marked as this site's"),
        ("tb-child-who-b@1", "card", 'answer">Yes', 'answer">No', "An arrow"),
        ("tb-child-who-b@1", "card", "Age 10 years or more", "Age 11 years or more", "too_old"),
        ("child-wasting-who", "tables", "<td>1.9<", "<td>2.9<", "holds at"),
        ("hcv-hiv-buyze", "card", "<td>507<", "<td>506<", "ast = 506"),
        ("tbm-full-dong@1", "tables", "<td>–17.8<", "<td>–17.7<", "is -17.7 at csf_white_cells"),
        ("tbm-full-dong@1", "card", "by up to 0.", "by up to 0.0", "more than is stated|worked"),
    ],
)
def test_a_planted_misprint_is_caught(score, document, right, wrong, cause):
    files, name = dict(from_library(score)), f"{document}-en.html"
    assert right.encode() in files[name]
    files[name] = files[name].replace(right.encode(), wrong.encode(), 1)
    with pytest.raises(ScoreformError, match=f"-en.html: .*({cause})"):
        cross_tested(score, files)


def test_the_pdf_of_the_separate_tables_is_read_too():
    files = dict(from_library("child-wasting-who"))
    files["tables-en.pdf"] = files["card-en.pdf"]
    with pytest.raises(ScoreformError, match=r"tables-en.pdf: The PDF lacks"):
        cross_tested("child-wasting-who", files)


@pytest.mark.slow
def test_a_wrong_cell_fails_the_build_and_nothing_is_written(cli, tmp_path, monkeypatch):
    solve = tables.last_to_hold

    def with_a_slip(*arguments):
        limit = solve(*arguments)
        return limit + 1 if str(limit) == "89.5" else limit

    monkeypatch.setattr(tables, "last_to_hold", with_a_slip)
    # Neither may an earlier table hide the slip, nor the slip be remembered for a later one.
    monkeypatch.setattr(tables, "_strip", tables._strip.__wrapped__)
    run = cli("build", "tb-hiv-auld@1")
    assert (run.status, list(tmp_path.rglob("*.pdf"))) == (1, [])
    assert "height = 220, weight = 90.5" in " ".join(run.err.split())
