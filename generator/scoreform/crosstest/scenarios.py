"""What health workers do besides giving good answers, and what they then read."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from random import Random

from scoreform.cases.levels import VISIT, birth_date, born_around, finest_step
from scoreform.cases.plan import Plan
from scoreform.cases.space import Space
from scoreform.crosstest.expectation import Expectation, State
from scoreform.crosstest.screens import at_a_glance, misread
from scoreform.crosstest.session import FieldMismatch, FormSession, Mismatch, results_named
from scoreform.engines.protocol import Watch, reading
from scoreform.expressions.nodes import RESULT
from scoreform.expressions.numbers import plain
from scoreform.expressions.types import NO, YES
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE, Answer, Answers, Born, InOtherUnit
from scoreform.program.nodes import DRAWS, Measurement, Question
from scoreform.program.units import ages_allowed, limits_in
from scoreform.reference.evaluator import Outcome

Findings = Iterator[Mismatch | None]
"""One entry for each thing tried."""

Step = Callable[[FormSession], Findings]
"""It does not depend on the steps before it."""

_DRAFTS = 4
_MOST_DOSES = 100
"""That are read on the screen. The fields behind them are compared in every case."""
_PATTERNS_WITHDRAWN = 16
_CASES_SEARCHED = 3_000
_CROWDED = 40


def steps_of(expectation: Expectation, plan: Plan) -> Iterator[tuple[str, Step]]:
    """Each thing to try, with what it is for."""
    askers, screens = _witnesses(expectation, plan)
    yield "unanswered", _untouched
    for name, answers in askers.items():
        question = expectation.program.questions[name]
        yield "unanswered", partial(_withdrawn, answers, name)
        for answer in _each_way_to_answer(question, answers[name]):
            case = {**answers, name: answer}
            entries = expectation.entering.entries(name, answer).items()
            boxes = [box for box, text in entries if text and box != fields.unit_field(name)]
            for box in boxes:
                yield "unanswered", partial(_left_empty, case, name, box)
            if isinstance(answer, Born):
                yield "unanswered", partial(_undated, case, name)
            for text in _beyond_the_limits(question, answer):
                yield "refused", partial(_out_of_range, case, name, boxes[-1], text)
    for answers, questions in _read_together(plan.space):
        yield from (("unanswered", partial(_withdrawn, answers, name)) for name in questions)
    for answers in screens:
        yield "screens", partial(_screen, answers)
        # Whatever was on the screen must go with the result.
        asked = expectation.of(answers)[0].asked
        for name in dict.fromkeys(asked[:1] + asked[-1:]):
            yield "unanswered", partial(_withdrawn, answers, name)
    for answers in Random(0).sample(screens, min(len(screens), _DRAFTS)):
        yield "drafts", partial(_draft, answers)
    yield "draws", partial(_draws, screens)


def _witnesses(expectation: Expectation, plan: Plan) -> tuple[dict[str, Answers], list[Answers]]:
    """Someone who is asked each question, and enough people to bring every note on screen."""
    askers: dict[str, Answers] = {}
    screens: list[Answers] = []
    given: set[Hashable] = set()
    room, unseen = _MOST_DOSES, set(expectation.everything.visible)
    sweep = islice(plan.space.cases(), _CASES_SEARCHED // 10)
    # One patient at random brings up as many notes as a hundred who differ in one answer.
    crowded = plan.listed.get("random", [])[:_CROWDED]
    patients = chain([plan.space.plainest()], crowded, sweep, plan.listed.get("branches", []))
    for answers in chain(patients, islice(plan.cases(), _CASES_SEARCHED)):
        outcome, state = expectation.of(answers)
        if outcome.unanswered:
            continue
        askers |= {name: answers for name in outcome.asked if name not in askers}
        unseen -= (new := {name for name in unseen if state[name]})
        if doses := set(_doses(expectation, outcome, state)) - given:
            given |= doses if (room := room - 1) > 0 else set()
        if new or (doses and room > 0):
            screens.append(answers)
    return askers, screens


def _doses(expectation: Expectation, outcome: Outcome, state: State) -> Iterator[Hashable]:
    """Each value that an action on the screen gives."""
    for row, advice in expectation.advice.items():
        decision = expectation.program.decisions[advice.decision]
        for name in decision.values_in(advice.result) if state[row] and decision.quoted else ():
            yield row, name, outcome.values[name]


def _read_together(space: Space) -> Iterator[tuple[Answers, Iterable[str]]]:
    """Patterns of several answers, in which any one might be taken for granted while missing."""
    plainest = space.plainest()
    together = [space.openings, *([p.answers for p in f.patterns] for f in space.free)]
    for patterns in together:
        for answers in patterns[:_PATTERNS_WITHDRAWN]:
            if len(answers) > 1:
                yield {**plainest, **answers}, answers


def _differing(
    session: FormSession, answers: Answers, doing: str, *found: FieldMismatch
) -> Mismatch | None:
    differences = tuple(d for d in found if d.expected != d.found)
    return Mismatch(answers, differences, None, doing, session.job.context) if differences else None


def _as_if_unanswered(session: FormSession, case: Answers, name: str) -> Iterator[FieldMismatch]:
    """Whatever waits for the question has no result and no total, and no dose rests on it."""
    program, found = session.program, session.record.read()
    outcome, expected = session.expectation.of(_without(case, name))
    waiting = (d for d in program.decisions.values() if not outcome.verdicts[d.name].result)
    rows = [program.nodes[n].field for d in waiting for n in (d.name, d.total) if n]
    rows += (
        row
        for row, advice in session.expectation.advice.items()
        if name in program.dependencies(program.decisions[advice.decision].values_in(advice.result))
        and "__without" not in row
    )
    return (FieldMismatch(row, expected[row], found[row]) for row in rows if row in found)


def _untouched(session: FormSession) -> Findings:
    session.start_again()
    yield session.check({})
    if stamp := session.job.fingerprint:
        watch = Watch(frozenset([fields.FINGERPRINT]), frozenset())
        with FormSession(session.job, session.expectation, watch) as stamped:
            yield stamped.check_against({}, {fields.FINGERPRINT: reading(stamp)})


def _without(answers: Answers, name: str) -> Answers:
    return {other: answer for other, answer in answers.items() if other != name}


def _withdrawn(answers: Answers, name: str, session: FormSession) -> Findings:
    session.fill(answers)
    yield session.check(_without(answers, name))


def _left_empty(case: Answers, name: str, box: str, session: FormSession) -> Findings:
    """The question then counts as unanswered, though the boxes up to this one stay on screen."""
    entering = session.expectation.entering
    boxes, missing = list(entering.entries(name, case[name])), entering.missing(name)
    on_screen = [*boxes[: boxes.index(box) + 1], missing]
    expected = session.expectation.of(_without(case, name))[1]
    expected |= {row: row in on_screen for row in entering.rows(name)}
    session.fill(case)
    session.force(name, box, "")
    if missing:
        session.force(name, missing, "")
    needed = missing or box
    found = "required" if session.record.is_required(needed) else "optional"
    need = FieldMismatch(needed, "required", found)
    yield _differing(session, case, f"leaving {box} empty", need, *session.differences(expected))


def _undated(case: Answers, name: str, session: FormSession) -> Findings:
    session.fill(case)
    session.force(name, VISIT_DATE, "")
    yield _differing(
        session, case, f"leaving {VISIT_DATE} empty", *_as_if_unanswered(session, case, name)
    )


def _each_way_to_answer(question: Question, answer: Answer) -> Iterator[Answer]:
    if not isinstance(question, Measurement):
        yield answer
        return
    yield question.range.low
    yield from question.beyond
    yield from [None] * question.optional
    yield from (InOtherUnit(limits_in(question, unit).low, unit) for unit in question.other_units)
    if question.from_birth_date:
        yield Born(birth_date(question, int(ages_allowed(question).low)), VISIT)


def _out_of_range(case: Answers, name: str, box: str, text: str, session: FormSession) -> Findings:
    """It is refused. If Collect keeps the value all the same, there must be no result."""
    session.fill(case)
    verdict = "accepts it" if session.record.enter(box, text) else f"refuses {text}"
    refusal = FieldMismatch(box, f"refuses {text}", verdict)
    session.force(name, box, text)
    yield _differing(
        session, case, f"entering {text} in {box}", refusal, *_as_if_unanswered(session, case, name)
    )


def _beyond_the_limits(question: Question, way: Answer) -> list[str]:
    if not isinstance(question, Measurement) or way is None or isinstance(way, str):
        return []
    if isinstance(way, Born):
        youngest, oldest = map(int, ages_allowed(question))
        near = born_around(question, [youngest, oldest + 1])
        return [b.birth.isoformat() for b in near if not youngest <= b.age(question) <= oldest]
    low, high = limits_in(question, way.unit) if isinstance(way, InOtherUnit) else question.range
    return [plain(low - finest_step(question)), plain(high + finest_step(question))]


def _draft(answers: Answers, session: FormSession) -> Findings:
    session.start_again()
    session.fill(dict(list(answers.items())[: len(answers) // 2]))
    session.reopen()
    yield session.check(answers, "reopening a half-filled draft")
    session.reopen()
    yield session.check(answers, "reopening a finished draft")


def _screen(answers: Answers, session: FormSession) -> Findings:
    outcome, expected = session.expectation.of(answers)
    session.fill(answers)
    session.unfold()
    session.tally.screens_read.update(results_named(session.program, outcome))
    for language in session.job.form.languages or [""]:
        doing = f"reading the screen in {language or 'its language'}"
        yield _differing(session, answers, doing, *misread(session, language, outcome, expected))
    if fields.DETAILS in session.job.form.nodes and session.record.is_shown(fields.DETAILS):
        session.show_details(False)
        folded = session.differences(at_a_glance(session.program, expected))
        session.show_details(True)
        yield _differing(session, answers, "not asking for the details", *folded)


def _draws(cases: Sequence[Answers], session: FormSession) -> Findings:
    """Who is tested anyway: on each side of the share, and the same after reopening."""
    own = session.program.decisions.get(RESULT)
    shares = (
        {name: r.test_anyway for name, r in own.results.items() if r.test_anyway} if own else {}
    )
    if not shares:
        return
    watch = Watch(frozenset([fields.DRAW, fields.TEST_ANYWAY]), frozenset(["note__test_anyway"]))
    with FormSession(session.job, session.expectation, watch) as drawing:
        drawn = drawing.record.read()[fields.DRAW]
        is_a_draw = type(drawn) is float and drawn in range(DRAWS)
        drawing.record.reopen()
        kept = FieldMismatch(
            fields.DRAW, drawn if is_a_draw else "a draw", drawing.record.read()[fields.DRAW]
        )
        yield _differing(drawing, {}, "reopening a draft", kept)
        limits = [int(share * DRAWS) for share in shares.values()]
        for answers in [{}, *cases]:
            result = session.expectation.of(answers)[0].verdicts[RESULT].result
            for draw in sorted({limit - before for limit in limits for before in (0, 1)}):
                is_drawn = draw < shares.get(result or "", 0) * DRAWS
                drawing.record.store(fields.DRAW, str(draw))
                expected: State = {
                    fields.DRAW: draw,
                    fields.TEST_ANYWAY: (YES if is_drawn else NO) if result else "",
                    "note__test_anyway": is_drawn,
                }
                yield drawing.check_against(answers, expected, f"drawing {draw}")
