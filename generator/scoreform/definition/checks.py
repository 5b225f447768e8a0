"""Faults in how a definition's parts fit together."""

from collections import Counter
from collections.abc import Iterable, Iterator
from graphlib import CycleError
from itertools import chain
from typing import NamedTuple

from scoreform.definition.compiler import bare_questions, given_by, stand_in
from scoreform.definition.declarations import scoring_key
from scoreform.definition.reviewing import reviews_in
from scoreform.definition.schema import (
    ChoiceSpec,
    ClassificationSpec,
    MeasurementSpec,
    Score,
    Scoring,
    YesNoSpec,
)
from scoreform.expressions.nodes import PROBABILITY, RESULT, TOTAL, names
from scoreform.expressions.parser import KEYWORDS
from scoreform.expressions.types import UNKNOWN
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE, parse_answers
from scoreform.program.lookup import STEP
from scoreform.program.nodes import (
    NOT_APPLICABLE,
    TOO_LOW,
    UNDECIDED,
    Key,
    Measurement,
    Probability,
    Sum,
)
from scoreform.program.program import Program
from scoreform.program.units import limits_in, unit_code
from scoreform.system.errors import InvalidValueError, did_you_mean

_TAKEN = (
    *KEYWORDS,
    *fields.OUTPUT_FIELDS,
    # Refused by pyxform, added by `batch`, or a column of Central's exports in another case.
    *("data", "meta", "instanceid", "instancename", "entity", "problem"),
    *("key", "status", "edits", "deviceid", "submissiondate", "formversion", "reviewstate"),
)
MOST_VALUES = 4
"""In one action. The form has a wording for each set of them that can be unknown."""
RESERVED_NAMES = frozenset((*_TAKEN, *fields.PROGRAMME_FIELDS))


class Fault(NamedTuple):
    key: Key
    cause: str
    fix: str


def faults_in_parts(score: Score) -> Iterator[Fault]:
    """Those that stand in the way of working out what depends on what."""
    for check in _names, _questions, _screens, _examples, _who_it_is_for, _review:
        yield from check(score)
    for name, scoring in score.scorings.items():
        for fault in chain(_points(score, scoring), _results(scoring)):
            yield fault._replace(key=(*scoring_key(name), *fault.key))


def faults_in_order(score: Score, program: Program) -> Iterator[Fault]:
    try:
        program.dependencies(program.order)
    except CycleError as error:
        cycle = error.args[1][::-1]
        cause = f"These depend on each other in a circle: {' reads '.join(cycle)}."
        yield Fault(
            program.nodes[cycle[0]].key, cause, "Make one of them read the answers instead."
        )
        return
    yield from _asked_in_time(program)
    yield from _own_totals(program)
    yield from _rules_for_unknowns(score, program)


def claimed_fields(score: Score) -> list[tuple[str, str, str]]:
    """Each field of the form that the author has named, after its section and its entry."""
    claims = [
        ("record", name, name) for name in score.record if name not in fields.PROGRAMME_FIELDS
    ]
    claims += [("points", name, f"points_{name}") for name in score.points]
    for name, part in score.classifications.items():
        own = [f"{kind}_{name}" for kind in (RESULT, TOTAL, PROBABILITY)]
        own += (f"{field}_{end}" for field in own[1:] for end in ("min", "max"))
        own += (f"points_{name}_{item}" for item in part.points)
        claims += [("classifications", name, field) for field in own]
    for name, table in score.tables.items():
        claims += [("tables", name, f"{name}_{column}") for column in table.columns]
    claims += [
        ("tables", name, name)
        for name in score.tables
        if name in (*fields.OUTPUT_FIELDS, "points", "check")
    ]
    for name, question in bare_questions(score).items():
        claims += [("questions", name, field) for field in fields.fields_of(question)]
        if isinstance(question, Measurement) and question.usual:
            claims.append(("questions", name, fields.confirmed_field(name)))
    claims += [("screens", name, name) for name in score.screens]
    claims += [("settings", name, name) for name in score.settings]
    claims += [("calculated", name, name) for name in score.calculated]
    return claims


def _review(score: Score) -> Iterator[Fault]:
    for name, review in reviews_in(score).items():
        key = ("review", *scoring_key(name))
        if not (scoring := score.scorings.get(name)):
            cause = f"There is no classification '{name}'." if name else "There are no results."
            yield Fault(key, cause, f"Put it under one of: {', '.join(score.classifications)}.")
            continue
        for part, results in ("words", review.words), ("not_for", review.not_for):
            for result in (result for result in results if result not in scoring.results):
                cause = f"There is no result '{result}'."
                yield Fault((*key, part), cause, did_you_mean(result, scoring.results))
        if any(caution.from_ is not None for caution in review.cautions) and not scoring.points:
            yield Fault((*key, "cautions"), "'from' is a total, and there is none.", "Remove it.")


def _names(score: Score) -> Iterator[Fault]:
    owners = dict.fromkeys(_TAKEN, "scoreform or ODK")
    owners |= dict.fromkeys(fields.PROGRAMME_FIELDS, "a programme field")
    for section, name, field in claimed_fields(score):
        if field in owners:
            cause = f"The name '{field}' is already used by {owners[field]}."
            yield Fault((section, name), cause, "Choose another name.")
        owners[field] = f"{section}.{name}"
    for name in score.record.keys() & {VISIT_DATE, fields.PRACTICE}:
        cause = f"Every form has '{name}' already, and it cannot be changed."
        yield Fault(("record", name), cause, "Remove it.")


def _questions(score: Score) -> Iterator[Fault]:
    if not score.questions:
        yield Fault(
            ("questions",), "'questions' is missing.", "Add 'questions:', with one or more."
        )
    for name, bare in bare_questions(score).items():
        key, question = bare.key, score.questions[name]
        if isinstance(question, ChoiceSpec) and UNKNOWN in question.choices:
            fix = "Remove it, and write 'optional: yes' on the question."
            yield Fault((*key, "choices", UNKNOWN), "'unknown' cannot be a choice.", fix)
        if question.if_not_asked and not question.ask_if:
            cause = "This question is always asked."
            yield Fault((*key, "if_not_asked"), cause, "Add 'ask_if', or remove this.")
        if question.if_unknown and not (question.optional or question.ask_if):
            cause = "This question is never unknown."
            yield Fault((*key, "if_unknown"), cause, "Add 'optional: yes', or remove this.")
        for rule in "if_unknown", "if_not_asked":
            try:
                stand_in(bare, getattr(question, rule))
            except InvalidValueError as error:
                yield Fault((*key, rule), error.cause, error.fix)
        if isinstance(bare, Measurement):
            yield from _units(key, bare)


def _units(key: Key, question: Measurement) -> Iterator[Fault]:
    if question.whole and (question.decimals or any(end % 1 for end in question.range)):
        yield Fault(key, "A whole number has no decimals.", "Remove 'whole', or the decimals.")
    if (question.other_units or question.from_birth_date) and not question.unit:
        yield Fault(key, "The main unit is not named.", "Add 'unit:'.")
    low, high = question.range
    if question.usual and not low <= question.usual.low <= question.usual.high <= high:
        yield Fault((*key, "usual"), "This must lie within 'range'.", "Widen the range.")
    offered = [
        *map(unit_code, question.other_units),
        *[fields.BIRTH_DATE] * bool(question.from_birth_date),
    ]
    if question.first_unit not in (None, *offered):
        fix = "Name one of 'other_units', or birth_date with 'from_birth_date'."
        yield Fault((*key, "first_unit"), "The question has no such unit.", fix)
    for answer, span in question.beyond.items():
        if not low - STEP <= (span.high if answer == TOO_LOW else span.low) <= high + STEP:
            yield Fault(
                (*key, answer),
                "This must lie within 'range'.",
                "Give the last value that can be read.",
            )
    codes = {"", fields.MAIN_UNIT, fields.BIRTH_DATE, unit_code(question.unit or "")}
    for unit in question.other_units:
        if unit_code(unit) in codes:
            cause = f"'{unit}' needs Latin letters that set it apart from the other units."
            yield Fault((*key, "other_units", unit), cause, "Spell the unit out.")
        codes.add(unit_code(unit))
        try:
            limits_in(question, unit)
        except InvalidValueError as error:
            yield Fault((*key, "other_units", unit), error.cause, error.fix)


def _screens(score: Score) -> Iterator[Fault]:
    order = list(score.questions)
    shown = Counter(name for screen in score.screens.values() for name in screen.questions)
    for screen_name, screen in score.screens.items():
        key = ("screens", screen_name, "questions")
        listed = list(screen.questions)
        if strangers := [name for name in listed if name not in score.questions]:
            cause = f"There is no question '{strangers[0]}'."
            yield Fault(key, cause, did_you_mean(strangers[0], order))
        elif repeated := [name for name in listed if shown[name] > 1]:
            yield Fault(key, f"'{repeated[0]}' is listed twice.", "Keep it on one screen.")
        elif order[order.index(listed[0]) :][: len(listed)] != listed:
            fix = "Put them next to each other, in this order, under 'questions:'."
            yield Fault(key, "These questions do not follow one another.", fix)
        elif screen.checklist and not all(
            isinstance(score.questions[n], YesNoSpec) for n in listed
        ):
            yield Fault(key, "A checklist holds yes/no questions only.", "Remove 'checklist'.")


def _points(score: Score, scoring: Scoring) -> Iterator[Fault]:
    for name in scoring.prorate.items if scoring.prorate else ():
        if not (name in scoring.points and scoring.points[name].table):
            yield Fault(("prorate",), f"'{name}' is not an item with a 'table'.", "Remove it.")
    for name, item in scoring.points.items():
        if item.by is None:
            continue
        question = score.questions.get(item.by)
        if question is None:
            cause = f"There is no question '{item.by}'."
            yield Fault(("points", name, "by"), cause, did_you_mean(item.by, score.questions))
        elif isinstance(question, MeasurementSpec):
            cause = f"'{item.by}' is a number and has no choices."
            yield Fault(("points", name, "by"), cause, "Score its bands with 'cases'.")
        elif set(item.table) != set(question.answers):
            fix = f"Give points for each of: {', '.join(question.answers)}."
            yield Fault(("points", name, "table"), "The table does not match the choices.", fix)


def _results(score: Scoring) -> Iterator[Fault]:
    is_classification = isinstance(score, ClassificationSpec)
    if isinstance(score, ClassificationSpec) and score.rename:
        yield Fault(("rename",), "'rename' goes with 'use'.", "Remove it.")
    if not score.results:
        yield Fault(("results",), "'results' is missing.", "Add 'results:', most severe first.")
        return
    mildest = list(score.results)[-1]
    for place, rule in enumerate(score.rules):
        if rule.result not in score.results:
            cause = f"There is no result '{rule.result}'."
            yield Fault(("rules", place, "result"), cause, did_you_mean(rule.result, score.results))
    ruled = {rule.result for rule in score.rules}
    for name, result in score.results.items():
        key = ("results", name)
        if not (result.action or is_classification):
            yield Fault(
                (*key, "action"),
                "'action' is missing.",
                "Add 'action:', with what the health worker is to do.",
            )
        elif result.test_anyway and is_classification:
            yield Fault(
                (*key, "test_anyway"),
                "A classification cannot draw people at random.",
                "Move it to the score's own results.",
            )
        elif name in (UNDECIDED, NOT_APPLICABLE):
            yield Fault(key, f"'{name}' is a result of every score.", "Choose another name.")
        elif result.from_ is not None and not score.points:
            yield Fault((*key, "from"), "There is no total.", "Add 'points:', or use 'if'.")
        elif name == mildest and result.condition:
            fix = "List the results from most severe to mildest, and leave the last without one."
            yield Fault(key, "The last result is for everyone else, but has a condition.", fix)
        elif name != mildest and not result.condition and name not in ruled:
            fix = "Give it 'from', 'if' or a rule. The mildest result goes last."
            yield Fault(key, "Nobody can reach this result: it has no condition.", fix)
    is_silent = is_classification and not score.if_not_applicable
    if bool(score.applies_if) != bool(score.if_not_applicable) and not is_silent:
        key_given = "applies_if" if score.applies_if else "if_not_applicable"
        fix = "Say who the score applies to, and what to do for everyone else."
        yield Fault((key_given,), "'applies_if' and 'if_not_applicable' go together.", fix)


def _who_it_is_for(score: Score) -> Iterator[Fault]:
    if "" not in score.scorings:
        for key in "applies_if", "if_not_applicable", "if_undecided", "probability":
            if getattr(score, key):
                cause = f"'{key}' goes with 'results', and the file has none of its own."
                yield Fault((key,), cause, "Move it into each classification that it is meant for.")
        return
    for name, spec in score.classifications.items():
        if score.applies_if and spec.if_not_applicable and not spec.for_everyone:
            cause = "This would also be said to those whom the file's own 'applies_if' leaves out."
            fix = "Add 'for_everyone: yes' if that is meant, or remove this."
            yield Fault(("classifications", name, "if_not_applicable"), cause, fix)


def _examples(score: Score) -> Iterator[Fault]:
    earlier: set[str] = set()
    questions = bare_questions(score)
    for place, (example, given) in enumerate(zip(score.examples, given_by(score), strict=True)):
        key = ("examples", place)
        if example.like and example.like not in earlier:
            cause = f"No earlier case is called '{example.like}'."
            yield Fault((*key, "like"), cause, did_you_mean(example.like, sorted(earlier)))
        earlier.add(example.case)
        for name, error in parse_answers(questions, given)[1].items():
            if name in example.given and not example.of:
                yield Fault((*key, "given", name), error.cause, error.fix)


def _asked_in_time(program: Program) -> Iterator[Fault]:
    steering = [(check.key, check.reads) for check in program.checks.values()]
    for decision in program.decisions.values():
        steering.append(((*decision.key, "applies_if"), names(decision.applies_if)))
        for place, rule in enumerate(decision.rules):
            if any(later.stop for later in decision.rules[place:]):
                steering.append((decision.key_of(place), names(rule.condition)))
    for name, question in program.questions.items():
        key = (*question.key, "ask_if")
        steering.append((key, question.reads))
        if (needed := program.questions_needed(question.reads)) > program.place[name]:
            later = list(program.questions)[needed - 1]
            yield Fault(
                key,
                f"This reads '{later}', which is asked later.",
                f"Move '{later}' above '{name}'.",
            )
    for steering_key, read in steering:
        if _totals_among(program, read):
            cause = (
                "This decides what is asked, so it cannot wait for the total or the probability."
            )
            fix = "Test the answers themselves. Rules on the total go after those with 'stop'."
            yield Fault(steering_key, cause, fix)


def _totals_among(program: Program, read: Iterable[str]) -> list[str]:
    found = (program.nodes[name] for name in sorted(program.own_dependencies(read)))
    return [node.name for node in found if isinstance(node, Sum | Probability)]


def _own_totals(program: Program) -> Iterator[Fault]:
    for name, decision in program.decisions.items():
        read = filter(
            None, [*decision.reads, *decision.quoted, decision.total, decision.probability]
        )
        if foreign := [t for t in _totals_among(program, read) if program.owner[t] != name]:
            cause = f"This reads '{foreign[0]}', which belongs to another classification."
            yield Fault(
                (*decision.key, "results"),
                cause,
                f"Test its result, as in '{program.owner[foreign[0]]} is …'.",
            )


def _rules_for_unknowns(score: Score, program: Program) -> Iterator[Fault]:
    faults = []
    for name, question in score.questions.items():
        if question.ask_if and not question.if_not_asked and name in program.used:
            cause = "This question is scored but not always asked."
            fix = "Say what holds when it is not asked: 'if_not_asked: no', or 'unknown'."
            faults.append(Fault(("questions", name), cause, fix))
    yield from faults
    for name, decision in () if faults else program.decisions.items():
        if name in program.uncertain and not decision.if_undecided:
            cause = "An unknown answer can leave the result undecided, and nothing says what to do."
            fix = "Add 'if_undecided:' with the action for that case."
            yield Fault((*decision.key, "results"), cause, fix)
        for result in (*decision.results, UNDECIDED, NOT_APPLICABLE):
            if len(decision.values_in(result)) > MOST_VALUES:
                cause = f"The action of '{result}' gives more than {MOST_VALUES} values."
                yield Fault(
                    (*decision.key, "results"), cause, "Give each medicine a classification."
                )
