"""Scoring one person."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from scoreform.definition.library import ScoreLike, load
from scoreform.expressions.nodes import PROBABILITY, RESULT, TOTAL
from scoreform.expressions.numbers import Span, plain
from scoreform.expressions.types import NO, UNKNOWN, YES
from scoreform.i18n.outline import asked_in_full
from scoreform.i18n.words import Words
from scoreform.program.answers import Answer, parse_answers, with_unknowns
from scoreform.program.nodes import Measurement, Question
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator, Outcome, Value, Verdict, convert, rounded
from scoreform.reference.explain import actions, explanation
from scoreform.releasing.assumptions import cautions_about
from scoreform.releasing.conversions import wrong_conversions
from scoreform.releasing.fitness import misleading_texts
from scoreform.releasing.release import prepare
from scoreform.system.errors import Problem, ScoreformError


@dataclass(frozen=True)
class Evaluation:
    result: str | None
    """A result's name, `undecided` or `not_applicable`. None if only classifications have one."""
    results: Mapping[str, str | None]
    """The same for each classification. None for one that lacks an answer."""
    totals: Mapping[str, Decimal | None]
    unanswered: tuple[str, ...]
    """The questions for want of which a result is None."""
    actions: tuple[str, ...]
    total: Decimal | None
    """None while it is a range, or if there is none. So is the probability."""
    total_min: Decimal | None
    total_max: Decimal | None
    probability: Decimal | None
    probability_min: Decimal | None
    probability_max: Decimal | None
    possible: tuple[str, ...]
    needed: tuple[str, ...]
    """The unknown answers that stand between an undecided person and a result."""
    points: Mapping[str, Decimal | str | None]
    calculated: Mapping[str, Decimal | str | None]
    reasons: tuple[str, ...]


def evaluate(
    score: ScoreLike,
    answers: Mapping[str, object],
    *,
    language: str | None = None,
    ask: Callable[[str, Question], Answer] | None = None,
) -> Evaluation:
    """Answers are text as it is typed (`yes`, `37.5`, `80 g/L`, `unknown`), or Python's own values.

    `ask` is called for each answer that is missing. Without it, an optional question that is left
    out is unknown, and any other raises `ScoreformError`.
    """
    definition = load(score)
    release = prepare(definition, [language or definition.score.language])
    if problems := [*wrong_conversions(definition), *misleading_texts(release)]:
        raise ScoreformError(*problems)
    localised = release.localisations[0]
    evaluator = Evaluator(program := localised.program)
    given = _read(program, answers)
    if ask:
        given = _completed(evaluator, given, ask)
    outcome = evaluator.evaluate(with_unknowns(program, given))
    if outcome.contradicted:
        checks = (program.checks[name] for name in outcome.contradicted)
        raise ScoreformError(
            *(
                Problem(
                    c.message,
                    "Check these answers.",
                    place=", ".join(program.questions_for([c.name])),
                )
                for c in checks
            )
        )
    # A classification beside a score's own result is no answer in its place.
    wanted = [RESULT] if RESULT in program.decisions else [*program.decisions]
    if not any(outcome.verdicts[name].result for name in wanted):
        lacking = (q for q in outcome.unanswered if any(q in program.waits_for[d] for d in wanted))
        cause = f"There is no answer to: {', '.join(lacking)}."
        raise ScoreformError(
            Problem(cause, "Give each as name=value. 'scoreform show' lists them.")
        )

    own = outcome.verdicts.get(RESULT) or Verdict(None, scored=False)
    parts = {d.classification: d for d in program.decisions.values() if d.classification}
    low, high = outcome.span(PROBABILITY) or (None, None)
    total_min, total_max = outcome.span(TOTAL) or (None, None)
    items = program.items_of(program.decisions[RESULT]) if own.scored else ()
    words = Words(localised)
    return Evaluation(
        result=own.result,
        results={name: outcome.verdicts[d.name].result for name, d in parts.items()},
        totals={name: outcome.exact(d.total) for name, d in parts.items() if d.total},
        unanswered=outcome.unanswered,
        actions=tuple(actions(words, outcome)),
        total=outcome.exact(TOTAL),
        total_min=total_min,
        total_max=total_max,
        probability=outcome.exact(PROBABILITY),
        probability_min=low,
        probability_max=high,
        possible=own.possible,
        needed=tuple(
            dict.fromkeys(q for verdict in outcome.verdicts.values() for q in verdict.needed)
        ),
        points={item.short_name: _exact(outcome.values[item.name]) for item in items},
        calculated={n: _exact(outcome.values[n]) for n in (*program.calculated, *program.lookups)},
        reasons=(
            *cautions_about(definition),
            *_left_empty(words, outcome),
            *explanation(words, outcome),
        ),
    )


def is_unusual(question: Question, answer: Answer) -> bool:
    if not isinstance(question, Measurement) or answer is None or isinstance(answer, str):
        return False
    low, high = question.usual or question.range
    return bool(question.usual) and not low <= convert(question, answer) <= high


def _completed(
    evaluator: Evaluator, given: dict[str, Answer], ask: Callable[[str, Question], Answer]
) -> dict[str, Answer]:
    """Answers that were typed here and fail a check are asked for again, with its message."""
    program, answers = evaluator.program, dict(given)
    message = None
    while True:
        outcome = evaluator.evaluate(answers)
        if outcome.contradicted:
            check = program.checks[outcome.contradicted[0]]
            typed = answers.keys() - given.keys()
            if not (again := typed.intersection(program.questions_for([check.name]))):
                return answers
            answers = {name: answer for name, answer in answers.items() if name not in again}
            message = check.message
        elif outcome.unanswered:
            question = program.questions[outcome.unanswered[0]]
            hint = " ".join(filter(None, [message, question.hint])) or None
            worded = replace(question, ask=asked_in_full(program, question), hint=hint)
            answers[question.name], message = ask(question.name, worded), None
        else:
            return answers


def _left_empty(words: Words, outcome: Outcome) -> Iterator[str]:
    for name, verdict in outcome.verdicts.items():
        if verdict.result is None:
            program = words.program
            waited = program.dependencies(program.waits_for[name])
            lacking = ", ".join(q for q in outcome.unanswered if q in waited)
            yield f"{words.name(name)}: NOT ASSESSED, as there is no answer to {lacking}."


def _read(program: Program, answers: Mapping[str, object]) -> dict[str, Answer]:
    given, faults = parse_answers(
        program.questions, {n.lower(): _typed(value) for n, value in answers.items()}
    )
    if faults:
        raise ScoreformError(*(Problem(e.cause, e.fix, place=name) for name, e in faults.items()))
    return given


def _typed(value: object) -> str:
    if isinstance(value, bool):
        return YES if value else NO
    if isinstance(value, float):
        return f"{value:.15g}"  # Drops binary noise such as 0.30000000000000004.
    return UNKNOWN if value is None else str(value)


def _exact(value: Value) -> Decimal | str | None:
    if isinstance(value, Decimal):
        return Decimal(plain(rounded(value)))
    return None if isinstance(value, Span | frozenset) else value
