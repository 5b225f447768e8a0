from io import BytesIO
from pathlib import Path

import pytest
from pypdf import PdfReader

from scoreform.adapting.approving import approve
from scoreform.adapting.drafting import Edit, adapt
from scoreform.adapting.pack import pack
from scoreform.adapting.people import Patients
from scoreform.adapting.screens import screens_of
from scoreform.definition.document import parse_document
from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError
from scoreform.targets.xlsform.forms import score_form
from tests.support import replace_in

AULD = "tb-hiv-auld"
EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.fixture
def ours(tmp_path):
    path = tmp_path / "ministry" / "ours.yaml"
    adapt(
        AULD,
        [Edit("results.moderate.from", "3", "Too few <b>cartridges</b>.")],
        id="ours",
        out=path,
    )
    return path


def approval(score):
    return prepare(score).localisations[0].approval


def sign(cli, score, *options):
    fingerprint = prepare(score).fingerprint
    return cli("approve", score, "--by", "Dr A: chair", "--fingerprint", fingerprint, *options)


def test_an_approval_holds_until_an_edit_and_again_once_that_is_undone(cli, ours):
    assert approval(ours).state == "none"
    assert sign(cli, ours, "--on", "2024-03-01").status == 0
    assert approval(ours) == ("approved", "Dr A: chair", "2024-03-01")
    replace_in(ours, "changes:", "# A comment\nchanges:")
    assert "Approved by Dr A: chair on 2024-03-01" in score_form(prepare(ours).localisations).xml
    replace_in(ours, "to: 3", "to: 4")
    assert "Not approved. It has changed" in score_form(prepare(ours).localisations).xml
    replace_in(ours, "to: 4", "to: 3")
    assert approval(ours).state == "approved"


def test_an_edit_to_the_base_voids_the_approval_of_what_builds_on_it(cli, ours):
    province = ours.with_name("province.yaml")
    adapt(ours, id="province", out=province)
    sign(cli, province)
    replace_in(ours, "to: 3", "to: 4")
    assert approval(province).state == "void"


def test_what_was_edited_after_the_pack_cannot_be_approved_by_it(cli, ours):
    signed = prepare(ours).fingerprint
    replace_in(ours, "to: 3", "to: 4")
    run = cli("approve", ours, "--by", "Dr A", "--fingerprint", signed)
    assert (run.status, approval(ours).state) == (1, "none")
    assert "have a new pack signed" in run.err


def test_every_approval_is_kept_and_none_twice(cli, ours):
    sign(cli, ours)
    sign(cli, ours)
    replace_in(ours, "to: 3", "to: 4")
    sign(cli, ours)
    assert (ours.parent / "approvals" / "ours.yaml").read_text().count("fingerprint") == 2


def test_a_library_scores_approval_goes_in_the_working_folder(cli, tmp_path):
    sign(cli, AULD)
    assert (tmp_path / "approvals" / f"{AULD}.yaml").exists()
    assert approval(AULD).state == "approved"


def test_a_damaged_record_is_named_and_left_alone(cli, ours):
    fingerprint = prepare(ours).fingerprint
    sign(cli, ours, "--on", "2024-03-01")
    record = ours.parent / "approvals" / "ours.yaml"
    replace_in(record, "2024-03-01", "March")
    run = cli("approve", ours, "--by", "Dr B", "--fingerprint", fingerprint)
    assert "'March' is not a date" in run.err
    assert "Dr B" not in record.read_text()


def test_a_future_day_a_failing_example_and_a_score_in_no_file_are_refused(cli, ours):
    assert "in the future" in sign(cli, ours, "--on", "2999-01-01").err
    upload = parse_document(ours.read_text(), "upload.yaml")
    with pytest.raises(ScoreformError, match="in no file"):
        approve(upload, prepare(upload).fingerprint, "Dr A")
    replace_in(
        ours, "changes:", "examples: [{case: X, like: Well woman, expect: {total: 9}}]\nchanges:"
    )
    assert "total is 0, not 9" in sign(cli, ours).err


def test_the_screens_are_read_from_the_form_as_plain_text():
    wording = Edit("questions.cough.ask", "Cough *or* wheeze_now, #2?", "Test")
    (localised,) = prepare(adapt(f"{AULD}@1", [wording], id="ours").definition).localisations
    screens = {
        screen.title: screen.lines for screen in screens_of(score_form([localised]).xlsx, localised)
    }
    cough = screens["TB symptoms"][0]
    assert (cough.label, cough.choices) == ("Cough *or* wheeze_now, #2?", ("Yes", "No"))
    assert [line.is_conditional for line in screens["Blood test"]] == [False, True]
    assert screens["What to do"][0].label.startswith("Test for TB and see a clinician today.")
    assert "Result: High risk" in [line.label for line in screens["What to do"]]
    assert "Total: …" in [line.label for line in screens["What to do"]]


def text_of(pdf):
    pages = PdfReader(BytesIO(pdf)).pages
    return [
        " ".join(page.extract_text().replace("ﬁ", "fi").replace("ﬀ", "ff").split())
        for page in pages
    ]


@pytest.mark.slow
def test_the_pack_holds_all_that_a_committee_signs_for(ours):
    register = Patients(EXAMPLES / "made-up-register.csv", lab=EXAMPLES / "made-up-lab-results.csv")
    made = pack(ours, patients=register)
    pages = text_of(made.pdf)
    for text in [
        "Too few <b>cartridges</b>.",
        "less urgent result: 2 of 64",
        "10 of 216",
        "Man who has smoked, on the cut-off",
        "Cases missed",
        "Haemoglobin below 8 g/dL; points: 3",
        "Auld et al., Figure 4",
        f"the definition in {made.crosstest.cases:,} cases",
        "Signature",
        "Do you have night sweats?",
    ]:
        assert text in " ".join(pages)
    assert "87% to 97%" not in " ".join(pages)
    assert all(made.fingerprint in page for page in pages)
    (card,) = (reader := PdfReader(BytesIO(made.pdf))).outline[-1:]
    assert "Severe anaemia" in pages[reader.get_destination_page_number(card)]


@pytest.mark.slow
def test_packing_again_is_harmless_but_a_signed_pack_is_never_replaced(cli):
    file = Path(cli("pack", "sepsis-qsofa", "--json").json["file"])
    assert "Who is reclassified" not in " ".join(text_of(file.read_bytes()))
    assert cli("pack", "sepsis-qsofa").status == 0
    file.write_bytes(b"signed")
    assert (cli("pack", "sepsis-qsofa").status, file.read_bytes()) == (1, b"signed")
