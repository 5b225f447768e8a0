"""Steps that round a number for the screen, without letting it contradict its points."""

from decimal import Decimal

from scoreform.expressions.nodes import PROBABILITY, TOTAL
from scoreform.expressions.numbers import plain
from scoreform.logic.terms import (
    ZERO,
    Field,
    Steps,
    Term,
    all_of,
    call,
    choose,
    equals,
    filled,
    first_match,
    rounded,
)
from scoreform.program.display import SETTLED_PLACES, Display
from scoreform.program.fields import PROBABILITY_MAX, PROBABILITY_MIN, TOTAL_MAX, TOTAL_MIN

NUMERIC_OUTPUTS = (TOTAL, TOTAL_MIN, TOTAL_MAX, PROBABILITY, PROBABILITY_MIN, PROBABILITY_MAX)
"""They have the type `decimal`, with which Central's OData feed gives them as numbers."""

_HUNDRED = Decimal(100)


def shown_field(field: str) -> str:
    return f"shown__{field}"


def shown(steps: Steps, field: Field, display: Display | None, is_typed: bool) -> Field:
    if display is None and not (is_typed or field.name in NUMERIC_OUTPUTS):
        return field
    if display is None:
        whole = choose(filled(field), call("+", field, ZERO))
        return steps.add(shown_field(field.name), whole, "Web Forms would show the field as 7.0")
    scale = _HUNDRED if display.percent else Decimal(1)
    per_unit = 1 / display.step
    # Rounded twice and away from zero, because the engines differ on 1.005 and on -2.5.
    count = rounded(rounded(call("*", call("abs", field), scale * per_unit), SETTLED_PLACES), 0)
    size = count if per_unit == 1 else call("/", count, per_unit)
    nearest = choose(call("<", field, ZERO), call("-", ZERO, size), size)
    needs_correcting = display.thresholds or display.percent
    name = f"near__{field.name}" if needs_correcting else shown_field(field.name)
    near = steps.add(name, choose(filled(field), nearest), "Rounded for display")
    if not needs_correcting:
        return near

    corrections: list[tuple[Term, Term]] = []
    for _, operator, limit in display.thresholds:
        # The sides from which reaching the threshold changes the condition's truth.
        sides = {"<": "<", ">=": "<", ">": ">", "<=": ">"}.get(operator, "<>")
        for side in sides:
            landed = all_of(equals(near, limit), call(side, rounded(field), limit / scale))
            corrections.append(
                (landed, limit - display.step if side == "<" else limit + display.step)
            )
    if display.percent:
        # No estimate is shown as nil or as certain. Web Forms takes a leading > for a quotation.
        least, most = plain(display.step), plain(_HUNDRED - display.step)
        corrections = [
            (equals(near, ZERO), f"< {least}"),
            (equals(near, _HUNDRED), f"\u200b> {most}"),
            *corrections,
        ]
    term = first_match([*dict.fromkeys(corrections), (True, near)])
    about = "As shown: never rounded onto the wrong side of a threshold"
    return steps.add(shown_field(field.name), term, about, is_text=True)
