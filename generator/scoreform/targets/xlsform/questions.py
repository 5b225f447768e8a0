"""The screens on which a health worker enters things."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from scoreform.expressions.numbers import Span, plain
from scoreform.expressions.types import NO, UNKNOWN, YES
from scoreform.logic.compile import Logic
from scoreform.logic.screens import screens
from scoreform.logic.terms import Term, all_of, conjuncts
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.nodes import Check, Choice, Measurement, Question
from scoreform.program.program import Program
from scoreform.program.units import limits_in, unit_code
from scoreform.targets.xlsform.labels import LabelRenderer
from scoreform.targets.xlsform.rows import Label, RowMedia, SurveyRow, group, phrase
from scoreform.targets.xlsform.xpath import xpath

SIDE_BY_SIDE = "columns-pack"
YES_NO = {YES: phrase("words.yes"), NO: phrase("words.no")}


def yes_no(name: str, label: Label, hint: Label | None = None) -> SurveyRow:
    return SurveyRow(
        "select_one yes_no", name, label, hint, True, appearance=SIDE_BY_SIDE, choices=YES_NO
    )


def question_screens(program: Program, logic: Logic) -> Iterator[SurveyRow]:
    for name, questions in screens(program).items():
        rows = [row for question in questions for row in _QuestionRows(question).rows(program)]
        checks = [c for c in program.checks if program.questions_for([c])[-1] in questions]
        # What all rows wait for goes on the screen, or the web engines show its empty heading.
        shown = {**logic.shown, **logic.offered}
        needs = [conjuncts(shown[row.name]) for row in rows]
        shared = [test for test in needs[0] if all(test in own for own in needs)]
        rows = [
            replace(row, calculation=xpath(logic.known[row.name]))
            if row.name in logic.known
            else replace(
                row,
                relevant=all_of(*(test for test in own if test not in shared)),
                constraint=xpath(limits, row.name)
                if (limits := logic.accepted.get(row.name))
                else "",
            )
            for row, own in zip(rows, needs, strict=True)
        ]
        yield from group(name, rows, partial(_title, name), all_of(*shared))
        yield from (_contradiction(program.checks[c], logic.contradicted[c]) for c in checks)


def _contradiction(check: Check, fails: Term) -> SurveyRow:
    """A required note cannot be answered, so the form goes no further while it is shown."""

    def message(renderer: LabelRenderer) -> str:
        return renderer.bold(renderer.words.program.checks[check.name].message)

    name, go_back = f"note__{check.field}", phrase("form.go_back")
    return SurveyRow("note", name, message, required=True, required_message=go_back, relevant=fails)


def _title(name: str, renderer: LabelRenderer) -> str | None:
    screen = renderer.localised.program.screens.get(name)
    return screen.title if screen else None


def _media_of(question: Question) -> RowMedia:
    return RowMedia(question.image, question.audio)


def _on_change_of(names: Iterable[str]) -> str:
    """A trigger. In a row with no calculation, it clears the answer."""
    return ", ".join(f"${{{name}}}" for name in names)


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
            yield from self.measurement(question, fields.missing_field(program, self.name))
            return
        row = replace(yes_no(self.name, self.ask, self.hint), media=_media_of(question))
        if isinstance(question, Choice):
            choices: dict[str, Label] = {c: partial(self.choice, c) for c in question.choices}
            row = replace(
                row,
                type=f"select_one choices__{self.name}",
                choices=choices,
                appearance="",
                choice_media={
                    c: RowMedia(question.images.get(c), question.choice_audio.get(c, {}))
                    for c in choices
                },
            )
        if question.optional:
            list_name = row.type if isinstance(question, Choice) else f"{row.type}_unknown"
            row = replace(
                row, type=list_name, choices={**row.choices, UNKNOWN: phrase("form.unknown")}
            )
        yield row

    def measurement(self, question: Measurement, missing: str) -> Iterator[SurveyRow]:
        name = self.name
        is_required = not question.may_lack_number
        if question.may_lack_number:
            about = "Whether there is a number"
            yield SurveyRow("calculate", fields.known_field(name), explanation=about)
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
                required=is_required,
                media=_media_of(question),
                constraint_message=lambda renderer: renderer.say(
                    "form.age_limits", limits=self.limits(question.range, None, renderer)
                ),
                appearance="no-calendar",
            )
        # A tick speaks of one entry. Hidden and not cleared, it would come back for the next.
        entry = [row for row in fields.fields_of(question) if row != fields.known_field(name)]
        if question.may_lack_number:
            reasons = {answer: phrase(f"words.{answer}") for answer in question.beyond}
            reasons |= {YES: phrase("form.not_measured")} if question.optional else {}
            yield SurveyRow(
                f"select_one missing__{'__'.join(reasons)}",
                missing,
                lambda renderer: renderer.say("form.no_number", name=renderer.words.name(name)),
                required=True,
                required_message=phrase("form.number_or_reason"),
                trigger=_on_change_of(entry),
                choices=reasons,
            )
        if usual := question.usual:
            dates = [VISIT_DATE] if question.from_birth_date else []
            yield SurveyRow(
                "select_one confirmed",
                fields.confirmed_field(name),
                lambda r: r.say(
                    "form.unusual", name=r.words.name(name), limits=self.limits(usual, None, r)
                ),
                required=True,
                trigger=_on_change_of([*entry, *dates]),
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
        row = SurveyRow(kind, field, label, hint, required=not question.may_lack_number)
        return replace(row, constraint_message=message, media=_media_of(question))
