"""The names of a form's public fields, which exports and hand-edited forms rely on.

The form's own working fields all have `__` in their names, which no name in a definition can.
"""

from collections.abc import Iterator, Mapping
from itertools import chain

from scoreform.expressions.nodes import PROBABILITY, RESULT, TOTAL
from scoreform.expressions.numbers import plain
from scoreform.expressions.types import NO, UNKNOWN, YES
from scoreform.program.answers import VISIT_DATE, Answer, Born, InOtherUnit
from scoreform.program.nodes import Measurement, Node, Question
from scoreform.program.program import Program
from scoreform.program.units import unit_code

CLIENT_ID = "client_id"
SITE = "site"
PRACTICE = "practice"
PROGRAMME_FIELDS = (CLIENT_ID, SITE, VISIT_DATE, PRACTICE)

TOTAL_MIN, TOTAL_MAX = "total_min", "total_max"
TOTALS = (TOTAL, TOTAL_MIN, TOTAL_MAX)
PROBABILITY_MIN, PROBABILITY_MAX = "probability_min", "probability_max"
FINGERPRINT = "fingerprint"
DRAW = "draw"
TEST_ANYWAY = "test_anyway"
OUTPUT_FIELDS = (
    *(*TOTALS, PROBABILITY, PROBABILITY_MIN, PROBABILITY_MAX),
    *(RESULT, FINGERPRINT, DRAW, TEST_ANYWAY),
)

DETAILS = "show__the__details"
"""Ticked, it shows the points and the source under the result."""
SENT = "sent__"
"""In an export, before a field's name: what an edited record held when it was first sent."""

# Of the follow-up form.
LAB_RESULT = "lab_result"
LAB_RESULTS = ("positive", "negative", "indeterminate", "not_done")
TREATMENT_STARTED = "treatment_started"

BIRTH_DATE = "birth_date"
"""The answer to `x_unit` that chooses a date of birth."""


def range_fields(node: Node) -> tuple[str, str]:
    """The lowest and the highest that a total or a probability can be."""
    return f"{node.field}_min", f"{node.field}_max"


def known_field(name: str) -> str:
    """`yes` if there is a number, and `no` if the worker has said why there is none."""
    return f"{name}_known"


def missing_field(program: Program, name: str) -> str:
    """Says why there is no number: `yes` if it could not be measured, `too_low` or `too_high`."""
    field = f"{name}_missing"
    taken = chain((node.field for node in program.nodes.values()), program.record, program.screens)
    return f"{name}__missing" if field in taken else field


def confirmed_field(name: str) -> str:
    """Asks whether a value outside the usual range is right."""
    return f"{name}_confirmed"


def first_box(question: Measurement) -> str:
    """The field that is shown until another unit is chosen."""
    name, unit = question.name, question.first_unit
    return (
        birth_date_field(name)
        if unit == BIRTH_DATE
        else other_unit_field(name, unit)
        if unit
        else name
    )


def unit_field(name: str) -> str:
    """Left empty, or `main`, it means the question's own unit."""
    return f"{name}_unit"


MAIN_UNIT = "main"


def other_unit_field(name: str, unit: str) -> str:
    return f"{name}_in_{unit_code(unit)}"


def birth_date_field(name: str) -> str:
    return f"{name}_{BIRTH_DATE}"


def fields_of(question: Question) -> Iterator[str]:
    """The fields that hold a question's answer, in the form's order. `x_missing` follows them."""
    name = question.name
    if not isinstance(question, Measurement):
        yield name
        return
    if question.may_lack_number:
        yield known_field(name)
    if question.other_units or question.from_birth_date:
        yield unit_field(name)
    yield name
    yield from (other_unit_field(name, unit) for unit in question.other_units)
    if question.from_birth_date:
        yield birth_date_field(name)


def entries(question: Question, answer: Answer) -> Mapping[str, str]:
    """What `fields_of` hold for this answer. A date of birth needs `visit_date` too."""
    name = question.name
    if not isinstance(question, Measurement):
        return {name: str(answer or UNKNOWN)}
    if answer is None or isinstance(answer, str):
        return {known_field(name): NO}
    entered = {known_field(name): YES} if question.may_lack_number else {}
    match answer:
        case InOtherUnit(number, unit):
            entered[unit_field(name)] = unit_code(unit)
            entered[other_unit_field(name, unit)] = plain(number)
        case Born(birth, _):
            entered[unit_field(name)] = BIRTH_DATE
            entered[birth_date_field(name)] = birth.isoformat()
        case _:
            if question.other_units or question.from_birth_date:
                entered[unit_field(name)] = MAIN_UNIT
            entered[name] = plain(answer)
    return entered
