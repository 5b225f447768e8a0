"""The list of cases, an ODK Entity List: what the screening form puts on it."""

from collections.abc import Iterator
from dataclasses import replace

from scoreform.expressions.types import NO, YES
from scoreform.logic.compile import Logic
from scoreform.logic.shown import shown
from scoreform.logic.terms import (
    ZERO,
    Field,
    Steps,
    Term,
    all_of,
    any_of,
    call,
    choose,
    equals,
    filled,
    negation,
)
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.display import display_of
from scoreform.program.follow_up import CASE_ID, NEEDS_TEST, OPEN, STATUS, FollowUp, list_name
from scoreform.program.nodes import UNDECIDED
from scoreform.program.program import Program
from scoreform.targets.xlsform.rows import Entity, SurveyRow, calculations
from scoreform.targets.xlsform.xpath import xpath

IS_REAL = equals(Field(fields.PRACTICE), NO)
OPENS_CASE = all_of(equals(Field(NEEDS_TEST), YES), IS_REAL)

_DAY = f"format-date(${{{VISIT_DATE}}}, '%Y-%m-%d')"


def new_case(program: Program) -> Entity:
    """The date tells two visits of one person apart. With it, the label is never empty."""
    label = f"concat(${{{fields.CLIENT_ID}}}, ' (', {_DAY}, ')')"
    return Entity(list_name(program.about.id), label, create_if=xpath(OPENS_CASE))


def new_case_rows(program: Program, follow_up: FollowUp, logic: Logic) -> Iterator[SurveyRow]:
    steps = Steps()
    about = "Whether this result needs a test. A practice record opens no case all the same"
    steps.add(NEEDS_TEST, _needs_test(program, follow_up, logic), about, is_text=True)
    totals = {
        end: xpath(_as_shown(program, name, end, steps))
        for name in follow_up.carried
        for end in fields.range_fields(program.nodes[name])
    }
    yield from calculations(steps.listed)
    yield SurveyRow(
        "calculate",
        CASE_ID,
        calculation=f"if({xpath(OPENS_CASE)}, /data/meta/entity/@id, '')",
        explanation="Exports leave out the entity's own ID, so it is stored here too",
    )
    saved = {
        fields.CLIENT_ID: f"${{{fields.CLIENT_ID}}}",
        fields.SITE: f"${{{fields.SITE}}}",
        VISIT_DATE: _DAY,
        STATUS: f"'{OPEN}'",
    }
    yield from saved_rows(saved | totals)


def saved_rows(properties: dict[str, str]) -> Iterator[SurveyRow]:
    """A row for each property of a case, from its calculation."""
    row = SurveyRow("calculate", "", explanation="Goes on the list of cases")
    for name, calculation in properties.items():
        yield replace(row, name=f"saved__{name}", calculation=calculation, save_to=name)


def _needs_test(program: Program, follow_up: FollowUp, logic: Logic) -> Term:
    reasons: list[Term] = [program.draws and equals(Field(fields.TEST_ANYWAY), YES)]
    for name, decision in program.decisions.items():
        result, listed = Field(decision.field), follow_up.results_of(decision)
        reasons += (equals(result, own) for own in listed)
        possible = logic.decisions[name].possible
        may_need = any_of(*(test for own, test in possible.items() if own in listed))
        may_not = any_of(*(test for own, test in possible.items() if own not in listed))
        is_enough = follow_up.undecided or negation(may_not)
        reasons.append(all_of(equals(result, UNDECIDED), may_need, is_enough))
    is_finished = all_of(*(filled(Field(d.field)) for d in program.decisions.values()))
    return choose(any_of(*reasons), YES, choose(is_finished, NO))


def _as_shown(program: Program, total: str, end: str, steps: Steps) -> Field:
    """A property is text, so it holds the figure that the worker saw."""
    number = choose(filled(Field(end)), call("+", Field(end), ZERO))
    carried = steps.add(f"carried__{end}", number, "Web Forms would store the field as 7.0")
    return shown(steps, carried, display_of(program, total), is_typed=False)
