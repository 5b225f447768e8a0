from decimal import Decimal
from textwrap import dedent

import pytest

from scoreform.definition.document import parse_document
from scoreform.definition.library import library_ids, load
from scoreform.i18n.localised import LocalisedScore, fingerprint
from scoreform.i18n.words import Words
from scoreform.system.errors import ScoreformError
from scoreform.system.resources import SCORES

AULD = "tb-hiv-auld"
CUT_OFF = "- {set: results.moderate.from, was: 2, to: 3, why: Too few cartridges}"


def text(changes, adapts=AULD, id="ours"):
    """The changes start on line 6."""
    listed = dedent(changes).strip("\n") or "  []"
    return f"format: 1\nid: {id}\nversion: 1\nadapts: {adapts}\nchanges:\n{listed}\n"


def adapted(changes, adapts=AULD):
    return load(parse_document(text(changes, adapts), "ours.yaml"))


def problems(changes, adapts=AULD):
    with pytest.raises(ScoreformError) as raised:
        adapted(changes, adapts)
    return raised.value.problems


def about(definition):
    return dict(Words(LocalisedScore(definition.program)).about())


def test_the_shipped_example_moves_the_cut_off_and_leaves_the_base_alone():
    definition = load(SCORES / "examples" / "tb-hiv-example-ministry.yaml")
    assert definition.score.id == "tb-hiv-example-ministry"
    assert definition.score.languages == ("en", "fr")
    assert definition.score.results["moderate"].from_ == 3
    assert definition.base.document.data["results"]["moderate"]["from"] == "2"
    (origin,) = definition.score.adapted_from
    assert [(c.key, c.was, c.to) for c in origin.changes] == [("results.moderate.from", "2", "3")]


def test_changed_logic_sheds_the_published_accuracy_status_and_source():
    definition = adapted(CUT_OFF)
    assert about(definition)["Adapted from"] == "TB risk score for people living with HIV"
    assert "87%" not in definition.resolved()
    assert definition.score.status == "local"
    assert definition.score.results["moderate"].source == "Adapted in ours"
    assert definition.score.results["high"].source == "Auld et al., Figure 4"


def test_a_warning_about_the_source_survives_an_adaptation():
    change = "- {set: points.lethargy.add, was: 4, to: 5, why: Test}"
    assert adapted(change, "tb-child-who-b").score.status == "secondary"


@pytest.mark.parametrize(
    "change",
    [
        "- {set: results.low.label, was: Low risk, to: Green, why: Our word}",
        "- {add: questions.haemoglobin.other_units, to: {g/L: value / 10}, why: Our labs}",
        "- {set: results.moderate.from, was: 2, to: 2.0, why: Confirmed}",
        "",
    ],
)
def test_unchanged_logic_keeps_the_published_accuracy(change):
    assert "87%" in about(adapted(change))["Published accuracy"]


@pytest.mark.parametrize(
    "change",
    [
        "- {set: questions.haemoglobin.if_unknown, to: 12, why: Test}",
        "- {set: questions.haemoglobin.optional, was: yes, to: no, why: Test}",
        "- {drop: points.male, why: Test}",
        "- {add: questions.sex.choices.other, to: Other, why: Test}",
        "- {add: rules.1, to: {if: cough, result: high}, why: Test}",
    ],
)
def test_these_changes_count_as_logic(change):
    assert "Adapted from" in about(adapted(change))


@pytest.mark.parametrize(
    "change",
    [
        "- {set: results.moderate.from, was: 2.0, to: 3, why: Test}",
        "- {set: points.anaemia.if, was: (Haemoglobin<8.0), to: haemoglobin < 9, why: Test}",
        "- {set: questions.cough.optional, was: false, to: yes, why: A default}",
        "- {drop: points.male, was: {add: 1.0, if: sex  is male}, why: Another order}",
    ],
)
def test_was_is_compared_by_meaning(change):
    assert adapted(change).score.adapted_from[0].logic_differs


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("set: results.moderate.from, was: 1, to: 3", "tb-hiv-auld says '2', not '1'"),
        ("set: points.anaemia.if, was: haemoglobin <= 8, to: cough", "says 'haemoglobin < 8'"),
        ("set: results.moderate.from, to: 3", "Add 'was:' with what tb-hiv-auld says: 2"),
        ("set: results.modrate.from, was: 2, to: 3", "Did you mean 'moderate'?"),
        ("set: results.moderate.form, was: 2, to: 3", "Did you mean 'from'?"),
        ("set: results.moderate.form, to: 3", "Did you mean 'from'?"),
        ("set: result.moderate.from, was: 2, to: 3", "Did you mean 'results'?"),
        ("set: results.moderate.from.x, to: 3", "is a single value"),
        ("set: results.moderate.from, was: 2, to: three", "'three' is not a number"),
        ("set: results.moderate.from, was: 2, to: 12", "Nobody can reach this result"),
        ("set: points.anaemia.if, was: haemoglobin < 8, to: haemoglobin < 80", "outside the range"),
        ("set: adapted_from, to: x", "cannot be changed"),
        ("set: notes.9, to: x", "from 1 to 4"),
        ("add: points.male, to: {if: cough, add: 1}", "has this already"),
        ("add: points.x, after: mael, to: {if: cough, add: 1}", "Did you mean 'male'?"),
        ("add: results.x, to: {from: 15, action: Refer}", "needs its place"),
        ("add: rules.3, to: {if: cough, result: high}", "no such place"),
        ("drop: points.diabetes", "has no 'points.diabetes'"),
        ("drop: notes.1", "'was' is missing"),
        ("drop: points.male, to: 3", "'drop' takes no 'to'"),
        ("set: points.male.add, drop: points.male", "exactly one"),
    ],
)
def test_a_faulty_change_is_explained_at_its_own_line(change, said):
    sound = "- {set: points.smoked.add, was: 1, to: 2, why: Test}"
    problem = problems(f"{sound}\n- {{{change}, why: Test}}")[0]
    assert said in str(problem)
    assert (problem.file, problem.line) == ("ours.yaml", 7)


def test_a_change_needs_a_reason():
    (problem,) = problems("- {set: results.moderate.from, was: 2, to: 3}")
    assert "'why' is missing" in problem.cause


def test_two_changes_to_one_thing_are_refused():
    (problem,) = problems(f"{CUT_OFF}\n- {{drop: results.moderate, why: Test}}")
    assert "Change 1 has changed 'results.moderate.from' already" in problem.cause


def test_dropping_a_question_that_is_still_scored_names_the_item():
    (problem,) = problems("- {drop: questions.ever_smoked, why: Test}")
    assert (problem.file, problem.place) == ("ours.yaml", "points.smoked.if")
    assert "drop 'points.smoked' as well" in problem.fix


def test_a_fault_inside_a_new_entry_has_its_own_line():
    (problem,) = problems("""
        - add: points.diabetes
          why: Test
          to:
            add: 2
            if: diabetic
        """)
    assert (problem.line, problem.place) == (10, "points.diabetes.if")


def test_questions_join_and_leave_the_screens():
    score = adapted("""
        - {add: questions.diabetes, after: sex, to: {ask: Diabetes}, why: Test}
        - {add: questions.contact, to: {ask: TB contact}, why: Test}
        - {add: points.diabetes, before: male, to: {if: diabetes, add: 2}, why: Test}
        - {drop: questions.haemoglobin, why: Test}
        - {drop: points.anaemia, why: Test}
        """).score
    assert score.screens["person"].questions == ("sex", "diabetes", "ever_smoked")
    assert list(score.screens) == ["person", "symptoms", "body"]
    assert list(score.questions)[-2:] == ["height", "contact"]
    assert list(score.points)[-3:] == ["diabetes", "male", "smoked"]


def test_a_result_is_added_in_its_place_with_the_rule_that_reaches_it():
    score = adapted("""
        - {add: results.refer, before: high, to: {action: Refer now}, why: Test}
        - {add: rules.1, to: {if: temperature > 41, result: refer}, why: Test}
        """).score
    assert list(score.results) == ["refer", "high", "moderate", "low"]
    assert score.rules[0].result == "refer"


def test_the_numbers_of_rules_are_the_bases_whatever_is_added_or_dropped():
    changes = """
        - {add: rules.3, to: {if: age > 12, result: refer_now, source: C}, why: Test}
        - {drop: rules.2, was: {if: age >= 10, result: too_old, stop: yes}, why: Test}
        - {add: rules.2, to: {if: age > 17, result: too_old, source: A}, why: Test}
        - {add: rules.2, to: {if: age > 15, result: too_old, source: B}, why: Test}
        - {set: rules.3.result, was: treat, to: refer_now, why: Test}
        """
    rules = adapted(changes, "tb-child-who-b").score.rules
    assert [rule.source for rule in rules] == [None, "A", "B", "C", "Adapted in ours", None, None]


def test_a_setting_is_changed_within_its_range():
    change = "- {set: settings.prevalence.value, was: 0.10, to: %s, why: Our register}"
    score = adapted(change % "0.2", "tb-empiric-baik").score
    assert score.settings["prevalence"].value == Decimal("0.2")
    (problem,) = problems(change % "20", "tb-empiric-baik")
    assert problem.place == "settings.prevalence.value"


def test_an_example_may_borrow_the_answers_of_one_of_the_bases():
    (example,) = adapted(
        CUT_OFF
        + "\nexamples:\n- {case: Man, like: Well woman, given: {sex: male}, expect: {total: 1}}"
    ).score.examples
    assert (example.given["sex"], example.given["height"]) == ("male", "160")


@pytest.mark.slow_except(AULD)
@pytest.mark.parametrize("base", [AULD, *library_ids()[:2]])
def test_the_resolved_definition_stands_alone_with_the_same_fingerprint(base):
    definition = adapted("- {add: questions.extra, to: {ask: 'Où: ici, là'}, why: 'A: b'}", base)
    alone = load(parse_document(definition.resolved(), "resolved.yaml"))
    assert alone.score.data() == definition.score.data()
    assert fingerprint([LocalisedScore(alone.score)]) == fingerprint(
        [LocalisedScore(definition.program)]
    )


def test_a_province_builds_on_its_nation(tmp_path):
    (tmp_path / "north").mkdir()
    (tmp_path / "nation.yaml").write_text(text(CUT_OFF, id="nation") + "issued_by: The ministry\n")
    province = tmp_path / "north" / "province.yaml"
    change = "- {set: results.moderate.from, was: 3, to: 4, why: Fewer still}"
    province.write_text(text(change, "..\\nation.yaml"))
    score = load(province).score
    assert (score.results["moderate"].from_, score.issued_by) == (4, "The ministry")
    assert [origin.id for origin in score.adapted_from] == [AULD, "nation"]

    (tmp_path / "nation.yaml").write_text(text(CUT_OFF.replace("3", "5"), id="nation"))
    with pytest.raises(ScoreformError, match=r"province.yaml, line 6.*nation says '5', not '3'"):
        load(province)

    (tmp_path / "nation.yaml").write_text(text(CUT_OFF.replace("3", "x"), id="nation"))
    with pytest.raises(ScoreformError, match=r"nation.yaml, line 6.*not a number"):
        load(province)


def test_circles_and_long_chains_are_refused(tmp_path):
    for number in range(12):
        (tmp_path / f"{number}.yaml").write_text(text("", f"{number + 1}.yaml", f"n{number}"))
    (tmp_path / "12.yaml").write_text(text("", "11.yaml"))
    with pytest.raises(ScoreformError, match="More than 10 adaptations"):
        load(tmp_path / "0.yaml")
    with pytest.raises(ScoreformError, match="in a circle"):
        load(tmp_path / "11.yaml")


def test_a_document_in_memory_cannot_name_a_file():
    (problem,) = problems("", adapts=SCORES / f"{AULD}.yaml")
    assert (problem.line, problem.place) == (4, "adapts")


def test_an_adaptation_needs_an_id_of_its_own():
    with pytest.raises(ScoreformError, match="same id"):
        load(parse_document(text("", id=AULD), "ours.yaml"))
