import io
import shlex

import pytest

from scoreform.adapting.changes import differences
from scoreform.adapting.diff import diff
from scoreform.adapting.drafting import Edit, adapt, adaptable
from scoreform.adapting.inherited import inherited_examples
from scoreform.definition.library import load
from scoreform.system.errors import ScoreformError

AULD = "tb-hiv-auld"
CUT_OFF = Edit("results.moderate.from", "3", "Too few cartridges.")
ADAPT = shlex.split(f"adapt {AULD} --id ours --set results.moderate.from=3 --why Cartridges")


def ours(*edits, base=AULD):
    return adapt(base, edits, id="ours").definition


def test_adapt_fills_in_what_the_base_says_and_warns_of_who_moves_down(cli):
    run = cli(*ADAPT)
    (change,) = load("ours.yaml").adaptation.changes
    assert (change.was, change.to, change.why) == ("2", "3", "Cartridges")
    assert "less urgent result: 2 of 64 fully answered patterns; 10 of 216" in run.out
    assert "Man who has smoked, on the cut-off" in run.out


def test_adapt_sets_adds_and_drops(cli):
    run = cli(
        *("adapt", AULD, "--out", "sub/ours.yaml", "--why", "Local: see #4"),
        *("--set", "points.anaemia.if=haemoglobin <= 9", "--drop", "points.male"),
        *("--set", "results.low.action=Go home: rest, and [come back]"),
        *("--add", "questions.diabetes={ask: Diabetes}"),
        *("--add", "points.diabetes={if: diabetes, add: 1.5}"),
    )
    assert run.status == 0, run.err
    score = load("sub/ours.yaml").score
    assert (score.id, list(score.points)[-2:]) == ("ours", ["smoked", "diabetes"])
    assert score.results["low"].action == "Go home: rest, and [come back]"
    assert score.adapted_from[0].changes[0].why == "Local: see #4"


def test_adapt_names_a_base_in_another_folder_from_the_new_file(cli):
    cli(*ADAPT)
    assert cli("adapt", "ours.yaml", "--out", "north/province.yaml").status == 0
    assert load("north/province.yaml").adaptation.adapts == "../ours.yaml"


def test_adapt_replaces_a_file_only_when_told_to_and_never_its_base(cli, tmp_path):
    (tmp_path / "ours.yaml").write_text("my notes")
    assert (cli(*ADAPT).status, (tmp_path / "ours.yaml").read_text()) == (1, "my notes")
    assert cli(*ADAPT, "--overwrite").status == 0
    run = cli("adapt", "ours.yaml", "--id", "other", "--out", "ours.yaml", "--overwrite")
    assert (run.status, load("ours.yaml").score.id) == (1, "ours")


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        ("--set results.moderate.from=3 --why x", 2, "--id"),
        ("--id ours --set results.moderate.from=3", 2, "--why"),
        ("--id ours --set results.moderate.from --why x", 2, "KEY=VALUE"),
        ("--id ours --set results.moderate.from=2,5 --why x", 1, "with a point"),
        ("--id ours --set results.moderate.form=3 --why x", 1, "Did you mean 'from'?"),
        ("--id ours --add 'points.x={if: cough, add: 1,5}' --why x", 1, "with a point"),
        ("--id ../Ours", 1, "cannot be an id"),
    ],
)
def test_adapt_explains_a_slip_and_writes_nothing(cli, tmp_path, options, status, said):
    run = cli("adapt", AULD, *shlex.split(options))
    assert (run.status, list(tmp_path.iterdir())) == (status, [])
    assert said in run.err


def test_adapt_asks_at_a_terminal_and_lets_a_slip_be_corrected(cli, monkeypatch):
    line = list(adaptable(AULD)).index(CUT_OFF.key) + 1
    keyboard = io.StringIO(f"99\n{line}\nthree\nOops\n{line}\n3\nCartridges\n\nours\n")
    keyboard.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", keyboard)
    run = cli("adapt", AULD)
    assert "'three' is not a number" in run.out
    assert load("ours.yaml").score.results["moderate"].from_ == 3


@pytest.mark.parametrize("edit", [Edit(CUT_OFF.key, "3", " "), Edit(CUT_OFF.key, "30", "Test")])
def test_a_problem_in_memory_is_placed_at_its_edit(edit):
    with pytest.raises(ScoreformError) as raised:
        ours(Edit("points.male.add", "2", "Test"), edit)
    assert [(p.place, p.file) for p in raised.value.problems] == [(CUT_OFF.key, None)]


def test_the_bases_examples_that_differ_are_listed_but_only_its_own_can_fail(cli, tmp_path):
    differing = [str(e) for e in inherited_examples(ours(CUT_OFF)) if e.differences]
    assert differing == [
        "Man who has smoked, on the cut-off (tb-hiv-auld): the result is low, not moderate."
    ]
    cli(*ADAPT)
    run = cli("check", "ours.yaml")
    assert run.status == 0
    assert "Man who has smoked" in run.out
    with (tmp_path / "ours.yaml").open("a") as file:
        file.write("examples: [{case: Mine, like: Well woman, expect: {result: high}}]")
    assert cli("check", "ours.yaml").status == 1


def test_changes_are_put_in_words_with_their_reasons():
    after = ours(
        CUT_OFF,
        Edit("points.anaemia.if", "haemoglobin<9", "Altitude."),
        Edit("points.male", None, "Equity.", "drop"),
        Edit("rules.1", {"if": "temperature > 40", "result": "high"}, "Danger.", "add"),
    )
    assert [(str(d), d.why) for d in differences(load(AULD), after)] == [
        (
            "Item “Severe anaemia”, when: was “Haemoglobin below 8 g/dL”,"
            " is now “Haemoglobin below 9 g/dL”",
            "Altitude.",
        ),
        ("Item “Male”: was “When: Sex: Male; points: 1”, is now left out", "Equity."),
        ("Rule 1, new: When: Temperature above 40 °C; result: High risk", "Danger."),
        (
            "Result “Moderate risk”, cut-off: was “a total of 2 or more”,"
            " is now “a total of 3 or more”",
            "Too few cartridges.",
        ),
    ]


def test_only_the_changed_line_of_a_table_is_quoted():
    base = load("tbm-screen-dong")
    after = ours(Edit("points.gcs.cases.2.add", 4.5, "Test"), base=base)
    (change,) = differences(base, after)
    assert change.before == "…; 4 if Glasgow coma score 9 or more; …"
    assert change.after == "…; 4.5 if Glasgow coma score 9 or more [Adapted in ours]; …"


def test_a_new_first_rule_does_not_make_the_others_differ():
    base = load("tb-child-who-b")
    after = ours(Edit("rules.1", {"if": "age > 17", "result": "too_old"}, "Test", "add"), base=base)
    assert [d.key for d in differences(base, after)] == ["rules.1"]


def test_diff_gives_the_counts_as_json(cli):
    cli(*ADAPT)
    found = cli("diff", AULD, "ours.yaml", "--json").json
    assert (found["reclassified"], found["patterns"], found["less_urgent"]) == (2, 64, 2)
    assert (found["with_unknowns"]["reclassified"], found["with_unknowns"]["patterns"]) == (10, 216)
    back = cli("diff", "ours.yaml", AULD, "--json").json
    assert (back["more_urgent"], back["warnings"]) == (2, [])


def test_diff_still_lists_the_changes_when_patients_cannot_be_compared():
    changes = {
        "questions.haemoglobin.unit": "mmol/L",
        "questions.haemoglobin.range": "1 to 14",
        "points.anaemia.if": "haemoglobin < 5",
    }
    edits = [Edit(key, to, "Test") for key, to in changes.items()]
    found = diff(f"{AULD}@1", adapt(f"{AULD}@1", edits, id="ours").definition)
    assert found.reclassification is None
    assert "in g/dL in one score" in found.warnings[0]
    assert "questions.haemoglobin.unit" in [change.key for change in found.changes]


REGISTER = """\
client_id,practice,sex,ever_smoked,cough,fever,night_sweats,weight_loss,temperature,weight,height,haemoglobin,tb
SECRET1,no,male,yes,no,no,no,no,37,70,170,13,yes
SECRET2,no,male,yes,no,no,no,no,37,70,170,13,no
SECRET3,no,male,yes,no,no,no,no,37,70,170,,no
SECRET4,no,female,no,yes,no,no,no,37,70,170,13,yes
SECRET5,no,female,no,no,no,no,no,37,70,170,13,no
SECRET6,no,female,no,no,no,no,no,370,70,170,13,no
SECRET7,yes,male,yes,no,no,no,no,37,70,170,13,yes
"""


def test_diff_counts_real_people_tests_and_missed_cases(cli, tmp_path):
    (tmp_path / "register.csv").write_text(REGISTER)
    cli(*ADAPT)
    command = "diff", AULD, "ours.yaml", "--data", "register.csv", "--outcome", "tb"
    data = cli(*command, "--json").json["data"]
    assert (data["people"]["patterns"], data["people"]["less_urgent"]) == (5, 3)
    assert (data["before"]["tested"], data["after"]["tested"]) == (4, 2)
    missed = [data[side]["accuracy"]["in_force"]["false_negatives"] for side in ("before", "after")]
    assert missed == [0, 1]
    said = cli(*command).out
    assert "3 of 5 people in register.csv" in said
    assert "1 row could not be scored" in said
    assert "SECRET" not in said + str(data)


def test_diff_without_outcomes_says_that_missed_cases_are_unknown(cli, tmp_path):
    (tmp_path / "register.csv").write_text(REGISTER)
    assert "missed cases are unknown" in cli("diff", AULD, AULD, "--data", "register.csv").out
    assert cli("diff", AULD, AULD, "--outcome", "tb").status == 2
