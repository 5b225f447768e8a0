"""Pictures on paper, and a score with no laboratory test."""

from base64 import b64decode
from xml.etree.ElementTree import fromstring

import pytest

from scoreform import ScoreformError
from scoreform.crosstest.paper.text import every, text_of
from tests import support
from tests.paper.printing import cross_tested, lines, pages, png, printed, words_in

PICTURES = {"tape": png(40, 30), "red": png(30, 30), "swelling": png(20, 60), "refer": png(900, 99)}
QUESTIONS = """
    questions:
      tape:
        ask: Arm tape
        image: tape.png
        choices: {red: Red, green: Green}
        choice_images: {red: red.png}
      swelling: {ask: Swollen feet, image: swelling.png}
"""
RULES = "rules: [{if: tape is red or swelling, result: refer}]"
RESULTS = "results: {refer: {%s action: Refer., image: refer.png}, home: {action: Go home.}}"
SHAPES = {
    "points": f"""{QUESTIONS}
    points: {{thin: {{if: tape is red, add: 1}}, swollen: {{if: swelling, add: 1}}}}
    {RESULTS % "from: 1,"}
    """,
    "flow": f"""{QUESTIONS}
    {RULES}
    {RESULTS % ""}
    """,
    "visit": f"""{QUESTIONS}
    classifications:
      nutrition:
        {RULES}
        {RESULTS % ""}
      feet:
        rules: [{{if: swelling, result: swollen}}]
        results: {{swollen: {{action: Keep warm.}}, well: {{action: Praise.}}}}
    """,
}


def illustrated(folder, shape, **replaced):
    for name, content in (PICTURES | replaced).items():
        (folder / f"{name}.png").write_bytes(content)
    (path := folder / "score.yaml").write_text(support.text_of(SHAPES[shape]))
    return path


def shown_in(element):
    return [b64decode(image.get("src").partition(",")[2]) for image in element.iter("img")]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_picture_is_printed_once_with_what_it_shows(engine, tmp_path, shape):
    files = printed(path := illustrated(tmp_path, shape))
    assert cross_tested(path, files).cases
    for name in "card", "wall-chart":
        page = fromstring(files[f"{name}-en.html"])
        assert [(text_of(figure), *shown_in(figure)) for figure in every(page, "figure")] == [
            ("Arm tape", PICTURES["tape"]),
            ("Arm tape: Red", PICTURES["red"]),
            ("Swollen feet", PICTURES["swelling"]),
        ]
        results = {p.get("data-result"): shown_in(p) for p in page.iterfind(".//*[@data-colour]")}
        assert (results["refer"], results["home"]) == ([PICTURES["refer"]], [])
        assert len(pages(files[f"{name}-en.pdf"])) == 1
        assert files[f"{name}-en.pdf"].count(b"/Subtype /Image") >= len(PICTURES)


def test_a_damaged_picture_stops_the_printing(tmp_path):
    path = illustrated(tmp_path, "flow", red=png(9, 9)[:8] + b"nothing IEND")
    with pytest.raises(ScoreformError, match=r"red.png: This is not a whole .png file"):
        printed(path)


@pytest.mark.parametrize(("laboratory", "has_one"), [("yes", True), ("no", False)])
def test_a_laboratory_result_is_asked_for_only_if_there_is_a_test(laboratory, has_one):
    definition = support.defined(f"""
        laboratory: {laboratory}
        questions: {{cough: {{ask: Cough}}}}
        points: {{cough: {{if: cough, add: 1}}}}
        results: {{high: {{from: 1, action: Refer.}}, low: {{action: Go home.}}}}
    """)
    files = printed(definition)
    assert ("Laboratory" in words_in(files["card-en.pdf"])) == has_one
    names = lines(fromstring(files["register-en.html"]), "register")[1]
    assert names[-1] == ("lab_result" if has_one else "paper_result")
