"""Made-up rows, scored in bulk and by the reference evaluator."""

import csv
from datetime import date, timedelta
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
    if question.beyond and random.random() < 0.3:
        return random.choice(list(question.beyond))
    if question.from_birth_date == "days" and random.random() < 0.3:
        return Born(VISIT - timedelta(random.randint(*map(int, ages_allowed(question)))), VISIT)
    if question.from_birth_date in ("months", "years") and random.random() < 0.3:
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


def as_exported(question, answer):
    is_beyond = isinstance(question, Measurement) and isinstance(answer, str)
    why = {f"{question.name}_missing": answer} if is_beyond else {}
    return {**fields.entries(question, answer), **why}


def expected_row(program, outcome):
    """Every column that the evaluator has a value for."""
    expected, given = {}, set()
    for name, decision in program.decisions.items():
        verdict = outcome.verdicts[name]
        expected[decision.field] = verdict.result
        for result in decision.results:
            is_possible = verdict.result and result in verdict.possible
            expected[f"possible_{decision.prefix}{result}"] = is_possible
        for kind, own in ("total", decision.total), ("probability", decision.probability):
            if own or not decision.prefix:
                column = (own or kind).replace(".", "_")
                expected[column] = outcome.exact(own)
                expected[f"{column}_min"], expected[f"{column}_max"] = (
                    outcome.span(own) or [None] * 2
                )
        for result in filter(None, [verdict.result, decision.in_any_case(verdict.possible)]):
            given.update(decision.values_in(result))
    doubted = {*outcome.unanswered, *program.questions_for(outcome.contradicted)}
    for decision in program.decisions.values():
        for name in set(decision.quoted) - program.questions.keys() - program.owner.keys():
            is_given = name in given and doubted.isdisjoint(program.questions_for([name]))
            expected[program.nodes[name].field] = outcome.exact(name) if is_given else None
        for item in program.items_of(decision) if outcome.span(decision.total) else ():
            expected[item.field] = outcome.exact(item.name)
    return {k: float(v) if isinstance(v, Decimal) else v for k, v in expected.items()}


def require_rows_to_agree(score, written, tmp_path):
    program, random = load(score).program, Random(0)
    questions = program.questions
    cases = [{name: some_answer(program, name, random) for name in questions} for _ in range(200)]
    cases += (cases[0] | example for example in example_answers(program))
    # The last rows each have one cell that cannot be read, which is as good as no answer.
    spoilt = [None] * len(cases) + [random.choice(list(questions)) for _ in range(60)]
    cases += (dict(case) for case in cases[:60])
    header = ["visit_date", *(f for q in questions.values() for f in fields.fields_of(q))]
    header += (f"{name}_missing" for name, q in program.measurements.items() if q.beyond)
    with (tmp_path / "cases.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, header)
        table.writeheader()
        for case, bad in zip(cases, spoilt, strict=True):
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
            if bad:
                row[bad] = "?"
                del case[bad]
            for name, answer in case.items():
                row |= written(questions[name], answer)
            table.writerow(row)

    register = Register(tmp_path / "cases.csv")
    rows = register.collect(score_rows(score, register, details=True)).to_dicts()

    evaluator = Evaluator(program)
    for case, row in zip(cases, rows, strict=True):
        outcome = evaluator.evaluate(case)
        expected = expected_row(program, outcome)
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-8), case
        problems = row["problem"].split("; ") if row["problem"] else []
        causes = [f"{name}: not " for name in outcome.unanswered]
        causes += (program.checks[n].message.replace("; ", ", ") for n in outcome.contradicted)
        assert len(problems) == len(causes), (case, problems)
        assert all(any(cause in problem for problem in problems) for cause in causes), case
