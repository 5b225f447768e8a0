"""Made-up rows, scored in bulk and by the reference evaluator."""

import csv
from datetime import date
from decimal import Decimal
from random import Random

import pytest

from scoreform.definition.library import load
from scoreform.program import fields
from scoreform.program.answers import Born, InOtherUnit, answer_text, example_answers
from scoreform.program.nodes import Measurement
from scoreform.program.units import ages_allowed, limits_in
from scoreform.reference.evaluator import Evaluator
from scoreform.tables.columns import Register
from scoreform.tables.scoring import score_rows

VISIT = date(2025, 3, 15)


def some_number(limits, whole, random):
    step = Decimal(1) if whole else Decimal(random.choice(["1", "0.1", "0.001"]))
    number = (limits.low + (limits.high - limits.low) * Decimal(random.random())).quantize(step)
    return min(max(number, limits.low), limits.high)


def some_answer(program, name, random):
    question = program.questions[name]
    if question.optional and random.random() < 0.2:
        return None
    if not isinstance(question, Measurement):
        # Mostly the last answer, "no", so that danger signs do not stop every case.
        return random.choice([*question.answers, *question.answers[-1:] * random.choice([0, 9])])
    if question.from_birth_date and random.random() < 0.3:
        youngest, oldest = map(int, ages_allowed(question))
        year, month = divmod(12 * VISIT.year + 2 - random.randint(youngest + 1, oldest), 12)
        return Born(date(year, month + 1, random.choice([14, 15, 16])), VISIT)
    if question.other_units and random.random() < 0.4:
        unit = random.choice(list(question.other_units))
        return InOtherUnit(some_number(limits_in(question, unit), question.whole, random), unit)
    edges = [t.value for t in program.thresholds[name] if not (question.whole and t.value % 1)]
    edges = [edge for edge in edges if question.range.low <= edge <= question.range.high]
    anywhere = some_number(question.range, question.whole, random)
    return random.choice(edges) if edges and random.random() < 0.4 else anywhere


def as_typed(question, answer):
    if isinstance(answer, Born):
        return {fields.birth_date_field(question.name): answer.birth}
    return {question.name: answer_text(answer)}


def require_rows_to_agree(score, written, tmp_path):
    program, random = load(score).program, Random(0)
    questions = program.questions
    cases = [{name: some_answer(program, name, random) for name in questions} for _ in range(200)]
    cases += (cases[0] | example for example in example_answers(program))
    header = ["visit_date", *fields.question_fields(program)]
    with (tmp_path / "cases.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, header)
        table.writeheader()
        for case in cases:
            row = {
                "visit_date": max(
                    (a.visit for a in case.values() if isinstance(a, Born)), default=""
                )
            }
            case |= {
                n: a._replace(visit=row["visit_date"])
                for n, a in case.items()
                if isinstance(a, Born)
            }
            for name, answer in case.items():
                row |= written(questions[name], answer)
            table.writerow(row)

    register = Register(tmp_path / "cases.csv")
    rows = register.collect(score_rows(score, register, details=True)).to_dicts()

    evaluator = Evaluator(program)
    for case, row in zip(cases, rows, strict=True):
        outcome = evaluator.evaluate(case)
        low, high = outcome.span("probability") or (None, None)
        total_min, total_max = outcome.span("total") or (None, None)
        expected = {
            "total": outcome.exact("total"),
            "total_min": total_min,
            "total_max": total_max,
            "probability": outcome.exact("probability"),
            "probability_min": low,
            "probability_max": high,
            "result": outcome.verdict.result,
            "problem": None,
            **{
                f"possible_{name}": name in outcome.verdict.possible
                for name in program.decision.results
            },
        }
        for item in program.items.values() if outcome.span("total") else ():
            expected[f"points_{item.short_name}"] = outcome.exact(item.name)
        expected = {k: float(v) if isinstance(v, Decimal) else v for k, v in expected.items()}
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-8), case
