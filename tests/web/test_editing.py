import pytest

from scoreform.definition.document import MAX_BYTES
from scoreform.definition.library import library_ids, load
from scoreform.expressions.parser import parse
from scoreform.releasing.release import prepare
from scoreform.system.resources import SCORES
from scoreform.web.sentences import sections
from tests.support import MADE_UP, defined, text_of

CUT_OFF, WHY = "results.moderate.from:0", "results.moderate.from:why"
MINISTRY = (SCORES / "examples" / "tb-hiv-example-ministry.yaml").read_text("utf-8")
OURS = text_of("""
    questions:
      age: {ask: Age, unit: years, range: 0 to 110}
      cough: {ask: Cough}
    points:
      age: {if: 25 <= age < 45, add: 1}
      cough: {if: cough, add: 2}
    results:
      test: {from: 2, action: Test.}
      wait: {action: Wait.}
""")
PROVINCE = """\
format: 1
id: province
version: 1
adapts: {adapts}
changes:
  - drop: points.age
    why: It is not recorded.
  - drop: questions.age
    why: It is not recorded.
"""


def fields_of(definition):
    rows = (row for those in sections(definition.program).values() for row in those)
    return {part.key: part for row in rows for part in row.fields}


@pytest.mark.parametrize("score", [*library_ids(), *sorted(MADE_UP.glob("*.yaml"))], ids=str)
def test_untouched_boxes_give_back_what_the_score_says(score):
    for part in fields_of(load(score)).values():
        typed = {box.name: box.value for box in part.boxes}
        assert parse(part.written(typed)) == part.expression
        assert {piece for piece in part.pieces if not isinstance(piece, str)} == set(part.boxes)


def test_each_box_sets_its_own_number_whatever_the_order_of_the_words():
    definition = defined("""
        questions:
          a: {ask: A, range: 0 to 99}
          b: {ask: B, range: 0 to 99}
        results:
          test: {if: 45 > a >= 25 or a - b > 45, action: Test.}
          wait: {action: Wait.}
    """)
    part = fields_of(definition)["results.test.if"]
    low, high, gap = (piece for piece in part.pieces if not isinstance(piece, str))
    assert "".join(map(str, part.pieces)) == "A 25 to under 45 or a - b above 45"
    written = part.written({low.name: "20", high.name: "50", gap.name: "7"})
    assert parse(written) == parse("50 > a >= 20 or a - b > 7")


def test_a_probability_is_typed_as_a_percentage(opened):
    assert "[40]% or more" in opened("tb-empiric-baik").text
    part = fields_of(load("tb-empiric-baik"))["results.high.if"]
    assert part.written({"results.high.if:0": "37.5"}) == "probability >= 0.375"


def test_a_threshold_is_a_box_in_a_sentence_and_reaches_the_card(auld):
    assert "Add [3] if Haemoglobin below [8] g/dL" in auld.text
    auld.type({"points.anaemia.if:0": "9"})
    assert "Was: Add 3 if Haemoglobin below 8 g/dL" in auld.text
    assert "below 9 g/dL" in auld.card


def test_raising_the_cut_off_shows_who_moves(auld):
    # A total of exactly 2: a man who has smoked, and an underweight woman.
    assert "Reclassified: 2 of 64 fully answered" in auld.type({CUT_OFF: "3"}).text
    assert "Some move to a less urgent result" in auld.text
    assert "Nobody yet" in auld.type({CUT_OFF: "2.0"}).text


def test_a_renamed_result_has_its_new_name_among_those_who_move(auld):
    auld.type({CUT_OFF: "3"})
    assert "<td>Unlikely</td>" in auld.type({"results.low.label": "Unlikely"}).html


def test_the_script_gets_slow_parts_later_and_never_stale_ones(client, auld, monkeypatch):
    monkeypatch.setattr("scoreform.web.session._QUICK_SECONDS", 0)
    auld.type({CUT_OFF: "3"})
    script = {"X-Scoreform-Tab": "yes"}
    first = client.post(f"{auld.url}/edit", data={CUT_OFF: "4"}, headers=script).text
    assert "aria-busy" in first
    assert "Reclassified:" not in first
    # A total of 3 too: anaemia alone, or underweight with one of the two single points.
    assert "<strong>5 of 64</strong>" in client.get(f"{auld.url}?wait").text


def test_nothing_is_downloaded_without_a_reason(auld):
    auld.type({CUT_OFF: "3"})
    assert "reason" in auld.beside(WHY)
    assert auld.post("download", {"fingerprint": auld.fingerprint}).status == 422
    assert auld.type({WHY: "Too few cartridges."}).beside(WHY) is None


def test_nothing_is_downloaded_but_what_the_page_showed(auld):
    seen = auld.fingerprint
    auld.type({CUT_OFF: "3", WHY: "From another tab."})
    assert "has changed" in auld.post("download", {"fingerprint": seen}).beside("download")


@pytest.mark.parametrize(
    ("box", "typed", "place", "message"),
    [
        ("points.temperature.if:0", "37,5", "points.temperature.if", "'37,5' is not a number"),
        ("points.temperature.if:0", "", "points.temperature.if", "Type a number"),
        ("points.male.add:0", "1 or fever", "points.male.add", "not a number"),
        ("points.anaemia.if:0", "80", "points.anaemia.if", "0.5 to 25 g/dL"),
        ("results.high.from:0", "2", "results.high.from", "Moderate risk: Nobody can reach"),
        ("results.low.action", " ", "results.low.action", "Say what"),
        ("id", "../up", "id", "cannot be an id"),
        ("id", "tb-hiv-auld", "id", "same id"),
        ("version", "", "version", "version"),
    ],
)
def test_an_error_is_beside_its_box_which_keeps_what_was_typed(auld, box, typed, place, message):
    auld.type({box: typed})
    assert message in auld.beside(place)
    assert auld.value(box) == typed
    assert "that change is left out here" in auld.text


def test_opening_another_score_loses_no_edits(client, opened, auld):
    auld.type({CUT_OFF: "3"})
    opened("sepsis-qsofa")
    assert f'href="{auld.url}"' in client.get("/").text
    assert auld.type({}).value(CUT_OFF) == "3"


def test_undo_restores_one_row(auld):
    auld.type({CUT_OFF: "3", WHY: "Cost.", "points.male.add:0": "2"})
    auld.type({"undo": "results.moderate.from"})
    assert (auld.value(CUT_OFF), auld.value("points.male.add:0")) == ("2", "2")


def test_a_reworded_action_needs_a_translation_of_its_latest_words(auld):
    action, french = "results.low.action", "results.low.action@fr"
    auld.type(
        {"language:fr": "yes", action: "Return in 2 weeks.", "results.low.action:why": "Policy."}
    )
    assert "has changed since" in auld.beside(french)
    assert "lacks the number 2" in auld.type({french: "Revenez bientôt."}).beside(french)
    assert auld.type({french: "Revenez dans 2 semaines.", "card": "fr"}).beside(french) is None
    assert "Revenez dans 2 semaines." in auld.card

    assert "has changed since" in auld.type({action: "Do not return in 2 weeks."}).beside(french)
    assert "Revenez" not in auld.card
    assert auld.type({"put": f"{french}:of=Do not return in 2 weeks."}).beside(french) is None


def test_what_is_typed_stays_text(client, auld):
    typed = '</textarea><b class="x">'
    auld.type({"results.low.action": typed, "results.low.action:why": typed, "title": typed})
    assert '<b class="x">' not in auld.html + client.get(f"{auld.url}/card").text
    assert auld.value("results.low.action:why") == typed


def test_an_opened_adaptation_keeps_its_fingerprint_until_it_is_changed_further(opened):
    page = opened({"from e-mail (2).YAML": MINISTRY})
    assert page.fingerprint == prepare(SCORES / "examples/tb-hiv-example-ministry.yaml").fingerprint
    assert (page.value("id"), page.value(CUT_OFF)) == ("tb-hiv-example-ministry", "3")
    assert "Xpert" in page.value(WHY)
    assert "5 of 64" in page.type({CUT_OFF: "4"}).text
    assert "Was: A total of 2 or more" in page.text


def test_an_approval_holds_until_something_changes(opened):
    approval = f"""
        format: 1
        approvals:
          - {{fingerprint: {opened({"a.yaml": OURS}).fingerprint}, version: 1, languages: [en],
             by: The committee, on: 2025-01-31}}
    """
    page = opened({"a.yaml": OURS, "made-up.yaml": approval})
    assert "Approved by The committee" in page.card
    assert "Approved by" not in page.type({"points.age.if:1": "50"}).card


def test_own_translations_in_the_working_folder_are_used(opened, tmp_path):
    (tmp_path / "translations").mkdir()
    correction = 'msgctxt "results.low.label"\nmsgid "Low risk"\nmsgstr "Peu de risque"\n'
    (tmp_path / "translations/tb-hiv-auld.fr.po").write_text(correction, "utf-8")
    assert "Peu de risque" in opened("tb-hiv-auld").type({"language:fr": "yes", "card": "fr"}).card


def test_an_adaptation_that_drops_entries_is_built_upon(opened):
    page = opened({"ours.yaml": OURS, "p.yaml": PROVINCE.format(adapts="../nation/ours.yaml")})
    assert page.value("id") == "province-local"
    assert "years" not in page.text


def test_an_upload_cannot_name_a_file_on_this_machine(opened, tmp_path):
    (path := tmp_path / "ours.yaml").write_text(OURS, "utf-8")
    for adapts in path, "ours.yaml":
        page = opened({"p.yaml": PROVINCE.format(adapts=adapts)})
        assert "neither in the library nor among these files" in page.beside("files")
    assert "no such score" in opened(str(path)).beside("files")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.yaml": OURS.replace("cough, add", "coughs, add")}, "a.yaml, line 13"),
        ({"a.yaml": OURS.replace("id: made-up", "id: ../up")}, "needs an 'id'"),
        ({"a.yaml": OURS.encode("utf-16")}, "UTF-8"),
        ({"a.yaml": OURS, "b.yaml": MINISTRY}, "several scores"),
        ({"a.yaml": "#" * (MAX_BYTES + 1)}, "larger than the limit"),
        ({"a.zip": "not a zip"}, "damaged"),
        ({"register.csv": "a,b"}, "no score or translation"),
        ({}, "no score to open"),
    ],
)
def test_a_file_that_cannot_be_opened_is_explained(opened, files, message):
    assert message in opened(files).beside("files")


@pytest.mark.slow
def test_the_zip_holds_the_bases_and_translations_that_its_adaptation_needs(opened, cli, tmp_path):
    nation = MINISTRY + "- drop: points.smoked\n  why: x\n- drop: questions.ever_smoked\n  why: x\n"
    page = opened({"nation.yaml": nation.replace("\n  - ", "\n- ").replace("\n    ", "\n  ")})
    page.type({"results.low.action": "Go home.", "results.low.action:why": "Policy.", "id": "east"})
    page.type({"results.low.action@fr": "Rentrez."})
    zipped = page.download()
    zipped.extractall(tmp_path / "unzipped")
    built = cli("build", "unzipped/east.yaml", "--out", "again")
    assert built.status == 0, built.err
    manifest = (tmp_path / "again/east/manifest.json").read_bytes()
    assert page.fingerprint.encode() in manifest
    assert manifest == zipped.read("build/east/manifest.json")

    again = opened({"east.zip": zipped.fp.getvalue()})
    assert (again.fingerprint, again.value("results.low.action@fr")) == (
        page.fingerprint,
        "Rentrez.",
    )
    again.type({"id": "west", "points.male.add:0": "2", "points.male.add:why": "Local data."})
    assert "west.yaml" in (names := again.download().namelist())
    assert "translations/west.fr.po" in names
    assert "east.yaml" not in names
