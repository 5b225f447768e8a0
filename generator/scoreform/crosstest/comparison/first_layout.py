"""The rows as the first release laid them out, so that its forms can be searched for edits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from scoreform.expressions.types import NO, YES
from scoreform.i18n.localised import LocalisedScore, fingerprint
from scoreform.logic.compile import compile_logic
from scoreform.logic.terms import Field, Term, all_of, conjuncts
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED
from scoreform.program.program import Program
from scoreform.targets.xlsform.forms import about, score_rows
from scoreform.targets.xlsform.labels import COLOURS, LabelRenderer, Markup, escape
from scoreform.targets.xlsform.questions import yes_no
from scoreform.targets.xlsform.rows import Label, SurveyRow, note, phrase

_LATER = ("record__", "verdict__", "sources__", "age__", "worked_out__", "lacks__", "note__use_for")


def first_rows(localisations: Sequence[LocalisedScore]) -> list[SurveyRow]:
    program, mark = localisations[0].program, fingerprint(localisations)
    later = {"note__about", fields.DETAILS}
    later |= {fields.missing_field(program, name) for name in program.measurements}
    rows = [
        r for r in score_rows(localisations) if not (r.name in later or r.name.startswith(_LATER))
    ]
    labels = _labels(program, {row.name for row in rows})
    relabelled = [replace(row, label=labels.get(row.name, row.label)) for row in rows]
    return [note("note__about", partial(about, mark)), *_asked_as_first(program, relabelled)]


def _asked_as_first(program: Program, rows: list[SurveyRow]) -> Iterator[SurveyRow]:
    logic = compile_logic(program)
    shown, grounds = logic.shown, logic.decisions[program.decision.name]
    needed = {f"needed__{name}": when for name, when in grounds.needed.items()}
    optional = {fields.known_field(n): n for n, q in program.measurements.items() if q.optional}
    listed = {
        q for screen in program.screens.values() if screen.checklist for q in screen.questions
    }
    around: tuple[Term, ...] = ()
    for row in rows:
        own = row
        if row.type == "begin_group":
            around = conjuncts(row.relevant)
        if row.name in optional:
            choices = {YES: phrase("form.measured"), NO: phrase("form.not_measured")}
            asked = yes_no(row.name, partial(_ask, optional[row.name]))
            own = replace(asked, type="select_one measured", choices=choices)
        if row.name in shown:
            tests = (test for test in conjuncts(shown[row.name]) if test not in around)
            is_unit = row.type.startswith("select_one units__")
            own = replace(own, relevant=all_of(*tests), required=not is_unit)
        if row.name in listed:
            own = replace(own, appearance="list")
        elif row.name in (fields.SITE, fields.PRACTICE):
            own = replace(own, default="")
        elif row.name == VISIT_DATE:
            own = replace(own, constraint="", constraint_message=None)
        elif row.name in needed:
            own = replace(own, relevant=needed[row.name])
        elif row.name == "section__details":
            own = replace(own, relevant=True)
        yield own


def _labels(program: Program, names: set[str]) -> dict[str, Label]:
    labels: dict[str, Label] = {"section__points": phrase("form.points")}
    for result in program.decision.results:
        labels[f"result__{result}"] = partial(_result, result)
        labels[f"at_least__{result}"] = partial(_in_any_case, result)
        labels[f"maybe__{result}"] = partial(_maybe, result)
    labels |= {f"note__{other}": partial(_result, other) for other in (UNDECIDED, NOT_APPLICABLE)}
    labels["note__test_anyway"] = lambda renderer: renderer.bold(renderer.say("form.test_anyway"))
    for item in program.items.values():
        figure = f"shown__{item.field}" if f"shown__{item.field}" in names else item.field
        labels[f"earned__{item.short_name}"] = partial(_earned, item.name, Field(figure))
    return labels


def _ask(name: str, renderer: LabelRenderer) -> str:
    return renderer.words.program.questions[name].ask


def _dotted(result: str, renderer: LabelRenderer) -> str:
    decision = renderer.words.program.decision
    label = renderer.words.result(decision.name, result)
    if result not in decision.results:
        return label
    colour = COLOURS[decision.results[result].colour]
    return Markup(f'<span style="color:{colour}">●</span> {escape(label)}')


def _result(result: str, renderer: LabelRenderer) -> str:
    action = renderer.bold(renderer.words.program.decision.action(result))
    return renderer.paragraphs(
        action, renderer.say("form.result_is", result=_dotted(result, renderer))
    )


def _in_any_case(result: str, renderer: LabelRenderer) -> str:
    action = renderer.words.program.decision.action(result)
    return renderer.bold(renderer.say("form.in_any_case", action=action))


def _maybe(result: str, renderer: LabelRenderer) -> str:
    return renderer.say("form.maybe", result=_dotted(result, renderer))


def _earned(item: str, figure: Field, renderer: LabelRenderer) -> str:
    name = renderer.words.earned(item)
    return renderer.say("form.earned", name=name, points=renderer.value_of(figure))
