"""The follow-up form's rows. With linked follow-up, the person is picked from the open cases."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from scoreform.expressions.types import NO, UNKNOWN, YES
from scoreform.logic.terms import (
    ONE,
    Field,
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
from scoreform.program.fields import CLIENT_ID, LAB_RESULT, LAB_RESULTS, SITE, TREATMENT_STARTED
from scoreform.program.follow_up import (
    CASE_ID,
    CASE_STATUS,
    CLOSED,
    KEEP_OPEN,
    NOT_LISTED,
    OPEN,
    PENDING,
    SCREENED_ON,
    STATUS,
    STOP_REASON,
    STOP_REASONS,
    FollowUp,
    earlier_field,
    list_name,
)
from scoreform.program.program import Program
from scoreform.targets.xlsform.case_list import IS_REAL, saved_rows
from scoreform.targets.xlsform.labels import LabelRenderer
from scoreform.targets.xlsform.programme import SEARCHED, metadata_rows, programme_rows
from scoreform.targets.xlsform.questions import yes_no
from scoreform.targets.xlsform.rows import Entity, SurveyRow, group, note, phrase
from scoreform.targets.xlsform.xpath import xpath

_NO_CASE = "00000000-0000-4000-8000-000000000000"
"""Central logs an error for a record without an entity's id, even if it updates nothing."""
_IS_PICKED = filled(Field(CASE_ID))
_IS_TYPED = all_of(negation(_IS_PICKED), equals(Field(NOT_LISTED), YES))
_CLOSES_CASE = all_of(_IS_PICKED, IS_REAL, equals(Field(CASE_STATUS), CLOSED))


def follow_up_rows(program: Program) -> list[SurveyRow]:
    """Linking keeps the path of every field, so it can be turned on for a form that is in use."""
    shared, linked = programme_rows(program), program.follow_up
    day = replace(shared[VISIT_DATE][0], name="follow_up_date", label=phrase("form.follow_up_date"))
    screen = [
        *(_person(program, linked) if linked else shared[CLIENT_ID]),
        day,
        *shared[fields.PRACTICE],
        *_outcome(is_linked=bool(linked)),
        *(_closing() if linked else ()),
    ]
    saved = _closed_properties(program, linked) if linked else {}
    return [*metadata_rows(program), *group("follow_up", screen, None), *saved_rows(saved)]


def closed_case(program: Program) -> Entity:
    """Closing is the only update, so two phones cannot undo each other's work."""
    return Entity(
        list_name(program.about.id),
        f"'{CLOSED}'",
        entity_id=xpath(choose(_IS_PICKED, Field(CASE_ID), _NO_CASE)),
        update_if=xpath(_CLOSES_CASE),
    )


def _closed_properties(program: Program, linked: FollowUp) -> dict[str, str]:
    """Central sends closed cases to phones too, so they are emptied.

    The site stays. Without it, the site's other phones would not be sent the closed case.
    """
    ends = (end for name in linked.carried for end in fields.range_fields(program.nodes[name]))
    return {STATUS: f"'{CLOSED}'", **dict.fromkeys([CLIENT_ID, VISIT_DATE, *ends], "''")}


def _person(program: Program, linked: FollowUp) -> Iterator[SurveyRow]:
    name = list_name(program.about.id)
    cases = f"instance('{name}')/root/item"

    def copied(field: str, property: str) -> SurveyRow:
        return SurveyRow(
            "calculate",
            field,
            trigger=f"${{{CASE_ID}}}",
            calculation=f"{cases}[name = ${{{CASE_ID}}}]/{property}",
            explanation="Copied once, so that a draft or an edit keeps it after the case is closed",
        )

    yield SurveyRow(
        f"select_one_from_file {name}.csv",
        CASE_ID,
        phrase("follow_up.pick"),
        phrase("follow_up.pick_hint"),
        # A draft keeps its person, even if another phone has closed the case since.
        choice_filter=f"{STATUS} = '{OPEN}' or name = ${{{CASE_ID}}}",
        appearance=SEARCHED,
    )
    yield SurveyRow(
        "select_one not_listed",
        NOT_LISTED,
        phrase("follow_up.not_found"),
        required=True,
        required_message=phrase("follow_up.pick_or_type"),
        relevant=negation(_IS_PICKED),
        trigger=f"${{{CASE_ID}}}",
        choices={YES: phrase("follow_up.not_listed")},
    )
    for field in CLIENT_ID, SITE:
        *aids, box = programme_rows(program)[field]
        listed, typed = Field(f"listed__{field}"), Field(f"typed__{field}")
        yield from (replace(r, relevant=_IS_TYPED) for r in (*aids, replace(box, name=typed.name)))
        yield copied(listed.name, field)
        yield SurveyRow("calculate", field, calculation=xpath(choose(_IS_TYPED, typed, listed)))
    yield copied(SCREENED_ON, VISIT_DATE)

    same = " and ".join(f"{field} = ${{listed__{field}}}" for field in (CLIENT_ID, SITE))
    count = f"count({cases}[{STATUS} = '{OPEN}' and {same}])"
    yield SurveyRow("calculate", "listed__times", calculation=count)
    is_repeated = all_of(_IS_PICKED, call(">", Field("listed__times"), ONE))
    yield note("note__repeated", _repeated, is_repeated)

    for total in linked.carried:
        node = program.nodes[total]
        yield from (copied(earlier_field(end), end) for end in fields.range_fields(node))
        low, high = (Field(earlier_field(end)) for end in fields.range_fields(node))
        for row, ends, is_shown in (
            (f"earlier__{node.field}", [low], equals(low, high)),
            (f"earlier__{node.field}__range", [low, high], negation(equals(low, high))),
        ):
            yield note(row, partial(_earlier, total, ends), all_of(filled(low), is_shown))


def _repeated(renderer: LabelRenderer) -> str:
    return renderer.bold(renderer.say("follow_up.repeated"))


def _earlier(total: str, ends: list[Field], renderer: LabelRenderer) -> str:
    say, program = renderer.say, renderer.localised.program
    *low, high = map(renderer.value_of, ends)
    value = say("words.from_to", low=low[0], high=high) if low else high
    text = say("follow_up.earlier_total", date=renderer.value_of(Field(SCREENED_ON)), total=value)
    decision = program.decisions[program.owner[total]]
    return say("words.explained", name=text, reason=decision.label) if decision.prefix else text


def _outcome(is_linked: bool) -> list[SurveyRow]:
    """A case that can stay open also offers "not yet"."""
    results = {result: phrase(f"form.lab_{result}") for result in LAB_RESULTS}
    treated = yes_no(TREATMENT_STARTED, phrase("form.treatment_started"))
    if is_linked:
        results[PENDING] = phrase("follow_up.pending")
        choices = {**treated.choices, UNKNOWN: phrase("follow_up.not_known_yet")}
        treated = replace(treated, type="select_one treated", choices=choices)
    label = phrase("form.lab_result")
    return [SurveyRow("select_one lab", LAB_RESULT, label, None, True, choices=results), treated]


def _closing() -> Iterator[SurveyRow]:
    result, treated, reason = Field(LAB_RESULT), Field(TREATMENT_STARTED), Field(STOP_REASON)
    is_negative = equals(result, "negative")
    is_complete = any_of(
        all_of(any_of(equals(result, "positive"), is_negative), equals(treated, YES)),
        all_of(is_negative, equals(treated, NO)),
    )
    is_answered = all_of(filled(result), filled(treated))
    yield SurveyRow(
        "select_one stop_reasons",
        STOP_REASON,
        phrase("follow_up.keep"),
        required=True,
        relevant=all_of(is_answered, negation(is_complete)),
        default=KEEP_OPEN,
        choices={own: phrase(f"follow_up.stop_{own}") for own in (KEEP_OPEN, *STOP_REASONS)},
    )
    is_stopped = all_of(filled(reason), negation(equals(reason, KEEP_OPEN)))
    status = choose(is_answered, choose(any_of(is_complete, is_stopped), CLOSED, OPEN))
    yield SurveyRow("calculate", CASE_STATUS, calculation=xpath(status))
    stays_open = all_of(_IS_PICKED, IS_REAL, equals(Field(CASE_STATUS), OPEN))
    yield note("note__stays_open", phrase("follow_up.stays_open"), stays_open)
    yield note("note__closes", phrase("follow_up.closes"), _CLOSES_CASE)
