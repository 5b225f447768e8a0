"""The screens on which a health worker enters things."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from scoreform.expressions.numbers import Span, plain
from scoreform.expressions.types import NO, UNKNOWN, YES
from scoreform.logic.compile import Logic
from scoreform.logic.screens import screens
from scoreform.logic.terms import Term, all_of, conjuncts
from scoreform.program import fields
from scoreform.program.about import RecordField
from scoreform.program.answers import VISIT_DATE
from scoreform.program.nodes import Check, Choice, Measurement
from scoreform.program.program import Program
from scoreform.program.units import limits_in, unit_code
from scoreform.targets.xlsform.labels import LabelRenderer
from scoreform.targets.xlsform.rows import Label, SurveyRow, group, phrase

SIDE_BY_SIDE = "columns-pack"
YES_NO = {YES: phrase("words.yes"), NO: phrase("words.no")}

_ENTRY_TYPES = {"text": "text", "number": "decimal", "date": "date", "yes_no": "select_one yes_no"}


def yes_no(name: str, label: Label, hint: Label | None = None) -> SurveyRow:
    return SurveyRow(
        "select_one yes_no", name, label, hint, True, appearance=SIDE_BY_SIDE, choices=YES_NO
    )


def programme_rows(program: Program) -> list[SurveyRow]:
    """Recorded and not scored. An entry of `record` takes the place of one of the same name."""
    rows = [
        SurveyRow("text", fields.CLIENT_ID, phrase("form.client_id"), phrase("form.no_name"), True),
        SurveyRow("text", fields.SITE, phrase("form.site")),
        SurveyRow("date", VISIT_DATE, phrase("form.visit_date"), required=True, default="today()"),
        yes_no(fields.PRACTICE, phrase("form.practice"), phrase("form.practice_hint")),
        *(_entry_row(name, entry) for name, entry in program.record.items()),
    ]
    return list({row.name: row for row in rows}.values())


def _entry_row(name: str, entry: RecordField) -> SurveyRow:
    def own(renderer: LabelRenderer) -> RecordField:
        return renderer.localised.program.record[name]

    def choice_label(choice: str, renderer: LabelRenderer) -> str:
        return own(renderer).choices[choice]

    row = SurveyRow(_ENTRY_TYPES[entry.type], name, lambda v: own(v).ask, lambda v: own(v).hint)
    if entry.choices:
        choices: dict[str, Label] = {c: partial(choice_label, c) for c in entry.choices}
        row = replace(row, type=f"select_one choices__{name}", choices=choices)
    elif entry.type == "yes_no":
        row = replace(row, choices=YES_NO, appearance=SIDE_BY_SIDE)
    return replace(row, required=not entry.optional)


def question_screens(program: Program, logic: Logic) -> Iterator[SurveyRow]:
    for name, questions in screens(program).items():
        rows = [row for question in questions for row in _QuestionRows(question).rows(program)]
        if name in program.screens and program.screens[name].checklist:
            rows = [replace(row, appearance="list") for row in rows]
        checks = [c for c in program.checks if program.questions_for([c])[-1] in questions]
        # What all rows wait for goes on the screen, or the web engines show its empty heading.
        needs = [conjuncts(logic.shown[row.name]) for row in rows]
        shared = [test for test in needs[0] if all(test in own for own in needs)]
        rows = [
            replace(
                row,
                relevant=all_of(*(test for test in own if test not in shared)),
                constraint=logic.accepted.get(row.name, True),
            )
            for row, own in zip(rows, needs, strict=True)
        ]
        yield from group(name, rows, partial(_title, name), all_of(*shared))
        yield from (_contradiction(program.checks[c], logic.contradicted[c]) for c in checks)


def _contradiction(check: Check, fails: Term) -> SurveyRow:
    """A required note cannot be answered, so the form goes no further while it is shown."""

    def message(renderer: LabelRenderer) -> str:
        return renderer.bold(renderer.words.program.checks[check.name].message)

    return SurveyRow("note", f"note__{check.field}", message, required=True, relevant=fails)


def _title(name: str, renderer: LabelRenderer) -> str | None:
    screen = renderer.localised.program.screens.get(name)
    return screen.title if screen else None


class _QuestionRows:
    def __init__(self, name: str) -> None:
        self.name = name

    def ask(self, renderer: LabelRenderer) -> str:
        return renderer.localised.program.questions[self.name].ask

    def hint(self, renderer: LabelRenderer) -> str | None:
        return renderer.localised.program.questions[self.name].hint

    def unit(self, other: str | None, renderer: LabelRenderer) -> str | None:
        own = renderer.localised.program.nodes[self.name].unit
        return renderer.localised.unit(other) if other else own

    def choice(self, choice: str, renderer: LabelRenderer) -> str:
        return renderer.words.answer(self.name, choice)

    def rows(self, program: Program) -> Iterator[SurveyRow]:
        question = program.questions[self.name]
        if isinstance(question, Measurement):
            yield from self.measurement(question)
            return
        row = yes_no(self.name, self.ask, self.hint)
        if isinstance(question, Choice):
            choices: dict[str, Label] = {c: partial(self.choice, c) for c in question.choices}
            row = replace(
                row, type=f"select_one choices__{self.name}", choices=choices, appearance=""
            )
        if question.optional:
            list_name = row.type if isinstance(question, Choice) else f"{row.type}_unknown"
            row = replace(
                row, type=list_name, choices={**row.choices, UNKNOWN: phrase("form.unknown")}
            )
        yield row

    def measurement(self, question: Measurement) -> Iterator[SurveyRow]:
        name = self.name
        if question.may_lack_number:
            known = {YES: phrase("form.measured")}
            known |= {answer: phrase(f"words.{answer}") for answer in question.beyond}
            known |= {NO: phrase("form.not_measured")} if question.optional else {}
            listed = f"known__{name}" if question.beyond else "measured"
            yield replace(
                yes_no(fields.known_field(name), self.ask),
                type=f"select_one {listed}",
                choices=known,
            )
        if question.other_units or question.from_birth_date:
            units: dict[str, Label] = {fields.MAIN_UNIT: partial(self.unit, None)}
            units |= {unit_code(other): partial(self.unit, other) for other in question.other_units}
            if question.from_birth_date:
                units[fields.BIRTH_DATE] = phrase("form.birth_date")
            yield SurveyRow(
                f"select_one units__{name}",
                fields.unit_field(name),
                lambda renderer: renderer.say("form.which_unit", name=renderer.words.name(name)),
                appearance=SIDE_BY_SIDE,
                choices=dict(
                    sorted(units.items(), key=lambda unit: unit[0] != question.first_unit)
                ),
                default=question.first_unit or "",
            )
        yield self.box(name, question, None, question.range)
        for other in question.other_units:
            field = fields.other_unit_field(name, other)
            yield self.box(field, question, other, limits_in(question, other))
        if question.from_birth_date:
            yield SurveyRow(
                "date",
                fields.birth_date_field(name),
                phrase("form.birth_date"),
                required=True,
                constraint_message=lambda renderer: renderer.say(
                    "form.age_limits", limits=self.limits(question.range, None, renderer)
                ),
                appearance="no-calendar",
            )
        if usual := question.usual:
            yield SurveyRow(
                "select_one confirmed",
                fields.confirmed_field(name),
                lambda r: r.say(
                    "form.unusual", name=r.words.name(name), limits=self.limits(usual, None, r)
                ),
                required=True,
                choices={YES: phrase("form.confirmed")},
            )

    def limits(self, limits: Span, other: str | None, renderer: LabelRenderer) -> str:
        high, unit = plain(limits.high), self.unit(other, renderer)
        high = renderer.localised.say("words.quantity", number=high, unit=unit) if unit else high
        return renderer.localised.say("words.from_to", low=plain(limits.low), high=high)

    def box(self, field: str, question: Measurement, other: str | None, limits: Span) -> SurveyRow:
        def label(renderer: LabelRenderer) -> str:
            unit = self.unit(other, renderer)
            return (
                renderer.say("form.in_unit", ask=self.ask(renderer), unit=unit)
                if unit
                else self.ask(renderer)
            )

        def hint(renderer: LabelRenderer) -> str:
            allowed = renderer.localised.say(
                "form.limits", limits=self.limits(limits, other, renderer)
            )
            return " ".join(filter(None, [self.hint(renderer), allowed]))

        def message(renderer: LabelRenderer) -> str:
            key = "form.whole_limits" if question.whole else "form.decimal_limits"
            return renderer.say(key, limits=self.limits(limits, other, renderer))

        kind = "integer" if question.whole else "decimal"
        return SurveyRow(kind, field, label, hint, required=True, constraint_message=message)
