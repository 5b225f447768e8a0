from decimal import Decimal
from itertools import product
from random import Random

import pytest

from scoreform.adapting.drafting import Edit, adapt
from scoreform.adapting.moves import Classified, Move, Ranking
from scoreform.adapting.reclassification import reclassification
from scoreform.cases.levels import any_value
from scoreform.definition.library import library_ids, load
from scoreform.program.answers import parse_answers
from scoreform.program.nodes import Measurement
from scoreform.reference.evaluator import Evaluator
from scoreform.system.errors import ScoreformError
from tests.support import defined

AULD, FIRST = "tb-hiv-auld", "tb-hiv-auld@1"


def changed(base, *edits):
    """An edit is a key and a value, with None to drop it, and perhaps 'add'."""
    listed = [
        Edit(key, to, "Test", *(operation or ["set" if to else "drop"]))
        for key, to, *operation in edits
    ]
    return adapt(base, listed, id="ours").definition


def compare(base, *edits):
    return reclassification(base, changed(base, *edits))


def counts(tally):
    return tally.reclassified, tally.patterns


def test_aulds_cut_off_from_2_to_3_moves_2_of_64_and_10_of_216():
    found = compare(AULD, ("results.moderate.from", "3"))
    assert (counts(found.fully_answered), counts(found.with_unknowns)) == ((2, 64), (10, 216))
    assert found.fully_answered.moves == (Move("Moderate risk", "Low risk", "less urgent", 2),)
    assert not found.is_sample
    assert {example.description.partition(" (")[0] for example in found.examples[:2]} == {
        "Underweight",
        "Sex: Male, Ever smoked",
    }


def test_the_undecided_who_lose_their_action_in_any_case_are_called_out():
    # A sure 2 points, in either way, with temperature and haemoglobin unknown; for the man who has
    # smoked, BMI may be unknown too.
    tally = compare(AULD, ("results.moderate.from", "3")).with_unknowns
    assert tally.still_undecided == 3
    assert Move("Undecided, at least Moderate risk", "Undecided", "less urgent", 3) in tally.moves


def test_a_moved_threshold_makes_a_band_of_its_own():
    # Haemoglobin now has three bands. In the middle one, 3 points lift totals of 0, 1 and 8 to 10.
    others = [sum(points) for points in product((0, 7), (0, 6), (0, 2), (0, 1), (0, 1))]
    lifted = sum(total in (0, 1, 8, 9, 10) for total in others)
    found = compare(AULD, ("points.anaemia.if", "haemoglobin < 9"))
    assert counts(found.fully_answered) == (lifted, 96)
    assert (found.fully_answered.more_urgent, found.with_unknowns.patterns) == (lifted, 288)
    assert 8 <= Decimal(found.examples[0].answers["haemoglobin"]) < 9


@pytest.mark.parametrize(
    "edit",
    [
        ("points.anaemia.if", "haemoglobin <= 8"),
        ("points.underweight.if", "bmi < 18.51"),
        ("calculated.bmi.formula", "weight / (height / 100)^2 - 0.1"),
    ],
)
def test_the_narrowest_change_is_found(edit):
    tally = compare(AULD, edit).fully_answered
    # 2 or 3 more points, for those in the sliver only.
    assert (tally.patterns, tally.less_urgent) == (96, 0)
    assert tally.more_urgent > 0


def test_a_new_question_doubles_the_patterns():
    # One point lifts totals of 1 (2 patterns) and 10 (7+3, 7+2+1 twice, 6+3+1 twice, 6+2+1+1).
    found = compare(
        AULD,
        ("questions.diabetes", {"ask": "Diabetes"}, "add"),
        ("points.diabetes", {"if": "diabetes", "add": "1"}, "add"),
    )
    assert counts(found.fully_answered) == (8, 128)


def test_a_dropped_question_still_tells_patients_apart():
    # The point is lost at totals of 2 (male) and 11 (7+3, 7+2+male, 6+3+male).
    tally = compare(AULD, ("questions.ever_smoked", None), ("points.smoked", None)).fully_answered
    assert (tally.less_urgent, tally.patterns) == (4, 64)


def test_a_rule_for_a_missing_value_moves_only_patterns_with_unknowns():
    found = compare(AULD, ("questions.haemoglobin.if_unknown", "12"))
    assert found.fully_answered.reclassified == 0
    assert found.with_unknowns.less_urgent == found.with_unknowns.reclassified > 0


def test_answers_that_the_new_form_refuses_are_shown_as_such():
    found = compare(FIRST, ("questions.haemoglobin.range", "4 to 22"))
    assert counts(found.fully_answered) == (32, 96)
    assert {move.after for move in found.fully_answered.moves} == {"Cannot be entered"}


def test_a_change_of_unit_is_not_mistaken_for_a_change_of_threshold():
    with pytest.raises(ScoreformError, match="in g/dL in one score and in mmol/L in the other"):
        compare(
            FIRST,
            ("questions.haemoglobin.unit", "mmol/L"),
            ("questions.haemoglobin.range", "1 to 14"),
            ("points.anaemia.if", "haemoglobin < 5"),
        )


def test_patients_whom_a_rule_stops_are_one_pattern():
    base = defined("""
        questions: {danger: {ask: Danger}, a: {ask: A}, b: {ask: B}}
        points: {a: {if: a, add: 1}, b: {if: b, add: 1}}
        rules: [{if: danger, result: refer, stop: yes}]
        results: {refer: {action: Refer}, test: {from: 1, action: Test}, home: {action: Home}}
        """)
    assert counts(compare(base, ("results.test.from", "2")).fully_answered) == (2, 5)
    assert counts(compare(base, ("rules.1", None), ("results.refer", None)).fully_answered) == (
        4,
        8,
    )


def test_a_score_of_forty_items_is_counted_exactly():
    base = defined(
        f"questions: {{{', '.join(f'q{n}: {{ask: Q}}' for n in range(40))}}}\n"
        f"points: {{{', '.join(f'q{n}: {{if: q{n}, add: 1}}' for n in range(40))}}}\n"
        "results: {test: {from: 2, action: Test}, home: {action: Home}}"
    )
    found = compare(base, ("results.test.from", "3"))
    assert (counts(found.fully_answered), found.is_sample) == ((40 * 39 // 2, 2**40), False)


def test_a_continuous_score_is_sampled_and_says_so():
    base = defined("""
        questions: {age: {ask: Age, range: 20 to 100, decimals: 1}}
        points: {age: {add: age / 10}}
        results: {test: {from: 5, action: Test}, home: {action: Home}}
        """)
    found = compare(base, ("results.test.from", "5.2"))
    assert found.is_sample
    assert found.examples
    assert all(50 <= Decimal(example.answers["age"]) < 52 for example in found.examples)


def test_a_result_that_only_one_score_has_is_ranked_by_that_score():
    ours = adapt(
        AULD, [Edit("results.refer", {"from": "20", "action": "Go"}, "Test", "add", "high")], id="x"
    ).definition
    assert reclassification(AULD, ours).fully_answered.moves == (
        Move("High risk", "Refer", "more urgent", 1),
    )
    assert reclassification(ours, AULD).fully_answered.less_urgent == 1


@pytest.mark.slow_except("tb-hiv-auld", "tb-hiv-visit", "sepsis-qsofa")
@pytest.mark.parametrize("score", [name for name in library_ids() if "full" not in name])
def test_a_score_does_not_differ_from_itself(score):
    written = load(score).score
    for name in [""] if written.results else written.classifications:
        assert reclassification(score, score, name).with_unknowns.moves == ()


@pytest.mark.parametrize(
    ("base", "edits"),
    [
        (FIRST, [("points.underweight.if", "bmi < 17"), ("points.temperature.add", "9")]),
        (
            FIRST,
            [("questions.height.if_unknown", "165"), ("points.anaemia.if", "haemoglobin < 11")],
        ),
        ("tb-empiric-baik@1", [("questions.hiv.if_unknown", "yes"), ("applies_if", "age >= 18")]),
        ("tb-child-who-b@1", [("calculated.high_risk.formula", "age < 5 or hiv")]),
        ("tb-child-who-b@1", [("questions.symptoms_persist.ask_if", "age >= 4")]),
        ("hcv-hiv-buyze", [("points.apri.cases.1.if", "apri >= 0.7"), ("points.ast.add", "-2")]),
    ],
)
def test_every_move_of_a_random_patient_is_reported_and_every_example_is_real(base, edits):
    before, after = load(base), changed(base, *edits)
    first, second = before.program.decision, after.program.decision
    found, ranking = reclassification(before, after), Ranking(first, second)
    evaluators = Evaluator(before.program), Evaluator(after.program)

    def move(answers):
        verdicts = [evaluator.evaluate(answers).verdict for evaluator in evaluators]
        old, new = (Classified(verdict.result, verdict.possible) for verdict in verdicts)
        return old.label(first), new.label(second), ranking.direction(old, new)

    random = Random(0)

    def answer(question):
        if question.optional and random.random() < 0.2:
            return None
        if isinstance(question, Measurement):
            return any_value(question, random)
        return random.choice([*question.answers, question.answers[-1]])

    patients = ({n: answer(q) for n, q in before.program.questions.items()} for _ in range(1_000))
    seen = {moved for moved in map(move, patients) if moved[2]}
    assert seen
    assert seen <= {(m.before, m.after, m.direction) for m in found.with_unknowns.moves}
    for example in found.examples:
        answers = parse_answers(before.program.questions, example.answers)[0]
        assert move(answers) == (example.before, example.after, example.direction)
