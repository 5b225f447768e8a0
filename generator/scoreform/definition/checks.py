"""Faults in how a definition's parts fit together."""

from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError
from typing import NamedTuple

from scoreform.definition.compiler import bare_questions, given_by, stand_in
from scoreform.definition.schema import ChoiceSpec, MeasurementSpec, Score, YesNoSpec
from scoreform.expressions.nodes import RESULT, names
from scoreform.expressions.parser import KEYWORDS
from scoreform.expressions.types import UNKNOWN
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE, parse_answers
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED, Key, Measurement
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
RESERVED_NAMES = frozenset((*_TAKEN, *fields.PROGRAMME_FIELDS))


class Fault(NamedTuple):
    key: Key
    cause: str
    fix: str


def faults_in_parts(score: Score) -> Iterator[Fault]:
    """Those that stand in the way of working out what depends on what."""
    for check in _names, _questions, _screens, _tables, _results, _examples:
        yield from check(score)


def faults_in_order(score: Score, program: Program) -> Iterator[Fault]:
    try:
        program.dependencies(program.reads)
    except CycleError as error:
        cycle = error.args[1][::-1]
        cause = f"These depend on each other in a circle: {' reads '.join(cycle)}."
        yield Fault(
            program.nodes[cycle[0]].key, cause, "Make one of them read the answers instead."
        )
        return
    yield from _asked_in_time(score, program)
    yield from _rules_for_unknowns(score, program)


def _names(score: Score) -> Iterator[Fault]:
    owners = dict.fromkeys(_TAKEN, "scoreform or ODK")
    owners |= dict.fromkeys(fields.PROGRAMME_FIELDS, "a programme field")
    claims = [
        ("record", name, name) for name in score.record if name not in fields.PROGRAMME_FIELDS
    ]
    claims += [("points", name, f"points_{name}") for name in score.points]
    for name, question in bare_questions(score).items():
        claims += [("questions", name, field) for field in fields.fields_of(question)]
    claims += [("screens", name, name) for name in score.screens]
    claims += [("settings", name, name) for name in score.settings]
    claims += [("calculated", name, name) for name in score.calculated]
    for section, name, field in claims:
        if field in owners:
            cause = f"The name '{field}' is already used by {owners[field]}."
            yield Fault((section, name), cause, "Choose another name.")
        owners[field] = f"{section}.{name}"
    for name in score.record.keys() & {VISIT_DATE, fields.PRACTICE}:
        cause = f"Every form has '{name}' already, and it cannot be changed."
        yield Fault(("record", name), cause, "Remove it.")


def _questions(score: Score) -> Iterator[Fault]:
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


def _tables(score: Score) -> Iterator[Fault]:
    for name, item in score.points.items():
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


def _results(score: Score) -> Iterator[Fault]:
    for place, rule in enumerate(score.rules):
        if rule.result not in score.results:
            cause = f"There is no result '{rule.result}'."
            yield Fault(("rules", place, "result"), cause, did_you_mean(rule.result, score.results))
    ruled = {rule.result for rule in score.rules}
    for name, result in score.results.items():
        key = ("results", name)
        if name in (UNDECIDED, NOT_APPLICABLE):
            yield Fault(key, f"'{name}' is a result of every score.", "Choose another name.")
        elif result.from_ is not None and not score.points:
            yield Fault((*key, "from"), "There is no total.", "Add 'points:', or use 'if'.")
        elif name == score.mildest and result.condition:
            fix = "List the results from most severe to mildest, and leave the last without one."
            yield Fault(key, "The last result is for everyone else, but has a condition.", fix)
        elif name != score.mildest and not result.condition and name not in ruled:
            fix = "Give it 'from', 'if' or a rule. The mildest result goes last."
            yield Fault(key, "Nobody can reach this result: it has no condition.", fix)
    if bool(score.applies_if) != bool(score.if_not_applicable):
        key_given = "applies_if" if score.applies_if else "if_not_applicable"
        fix = "Say who the score applies to, and what to do for everyone else."
        yield Fault((key_given,), "'applies_if' and 'if_not_applicable' go together.", fix)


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
            if name in example.given:
                yield Fault((*key, "given", name), error.cause, error.fix)


def _asked_in_time(score: Score, program: Program) -> Iterator[Fault]:
    steering: list[tuple[Key, tuple[str, ...]]] = [(("applies_if",), names(score.applies_if))]
    last_stop = max((place for place, rule in enumerate(score.rules) if rule.stop), default=-1)
    steering += ((("rules", n), names(score.rules[n].if_)) for n in range(last_stop + 1))
    for name, question in score.questions.items():
        key = ("questions", name, "ask_if")
        steering.append((key, names(question.ask_if)))
        read = program.questions_for(names(question.ask_if)) if question.ask_if else []
        if read and program.place[read[-1]] > program.place[name]:
            cause = f"This reads '{read[-1]}', which is asked later."
            yield Fault(key, cause, f"Move '{read[-1]}' above '{name}'.")
    for steering_key, read_names in steering:
        if program.waits_for_scoring(read_names):
            cause = (
                "This decides what is asked, so it cannot wait for the total or the probability."
            )
            fix = "Test the answers themselves. Rules on the total go after those with 'stop'."
            yield Fault(steering_key, cause, fix)


def _rules_for_unknowns(score: Score, program: Program) -> Iterator[Fault]:
    faults = []
    for name, question in score.questions.items():
        if question.ask_if and not question.if_not_asked and name in program.used:
            cause = "This question is scored but not always asked."
            fix = "Say what holds when it is not asked: 'if_not_asked: no', or 'unknown'."
            faults.append(Fault(("questions", name), cause, fix))
    yield from faults
    if not faults and not score.if_undecided and RESULT in program.uncertain:
        cause = "An unknown answer can leave the result undecided, and nothing says what to do."
        yield Fault(("results",), cause, "Add 'if_undecided:' with the action for that case.")
