"""The screens on which a health worker enters things."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from scoreform.definition.scalars import Span, plain
from scoreform.definition.schema import ChoiceSpec, EntrySpec, MeasurementSpec, Score, unit_code
from scoreform.expressions.nodes import names
from scoreform.expressions.types import NO, UNKNOWN, YES
from scoreform.logic.compile import Logic
from scoreform.logic.terms import all_of, conjuncts
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.program import Program
from scoreform.program.units import limits_in
from scoreform.targets.xlsform.labels import LabelRenderer
from scoreform.targets.xlsform.rows import Label, SurveyRow, group, phrase

SIDE_BY_SIDE = "columns-pack"
YES_NO = {YES: phrase("words.yes"), NO: phrase("words.no")}

_ROWS_ON_A_SCREEN = 4
_ENTRY_TYPES = {"text": "text", "number": "decimal", "date": "date", "yes_no": "select_one yes_no"}


def yes_no(name: str, label: Label, hint: Label | None = None) -> SurveyRow:
    return SurveyRow(
        "select_one yes_no", name, label, hint, True, appearance=SIDE_BY_SIDE, choices=YES_NO
    )


def programme_rows(score: Score) -> list[SurveyRow]:
    """Recorded and not scored. An entry of `record` takes the place of one of the same name."""
    rows = [
        SurveyRow("text", fields.CLIENT_ID, phrase("form.client_id"), phrase("form.no_name"), True),
        SurveyRow("text", fields.SITE, phrase("form.site")),
        SurveyRow("date", VISIT_DATE, phrase("form.visit_date"), required=True, default="today()"),
        yes_no(fields.PRACTICE, phrase("form.practice"), phrase("form.practice_hint")),
        *(_entry_row(name, entry) for name, entry in score.record.items()),
    ]
    return list({row.name: row for row in rows}.values())


def _entry_row(name: str, entry: EntrySpec) -> SurveyRow:
    def own(voice: LabelRenderer) -> EntrySpec:
        return voice.edition.score.record[name]

    def choice_label(choice: str, voice: LabelRenderer) -> str:
        return own(voice).choices[choice]

    row = SurveyRow(_ENTRY_TYPES[entry.type], name, lambda v: own(v).ask, lambda v: own(v).hint)
    if entry.choices:
        choices: dict[str, Label] = {c: partial(choice_label, c) for c in entry.choices}
        row = replace(row, type=f"select_one choices__{name}", choices=choices)
    elif entry.type == "yes_no":
        row = replace(row, choices=YES_NO, appearance=SIDE_BY_SIDE)
    return replace(row, required=not entry.optional)


def question_screens(graph: Program, logic: Logic) -> Iterator[SurveyRow]:
    score = graph.score
    for name, questions in screens(graph).items():
        rows = [row for question in questions for row in _QuestionRows(question).rows(score)]
        if name in score.screens and score.screens[name].checklist:
            rows = [replace(row, appearance="list") for row in rows]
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


def _title(name: str, voice: LabelRenderer) -> str | None:
    screen = voice.edition.score.screens.get(name)
    return screen.title if screen else None


def screens(graph: Program) -> Mapping[str, list[str]]:
    """The questions of each screen. Those that `screens` leaves out join their neighbours.

    Nothing here reads a threshold or a text, so changing one never moves a field.
    """
    score = graph.score
    chosen = {q: name for name, screen in score.screens.items() for q in screen.questions}
    gates = {gate.after for gate in graph.gates}
    grouped: dict[str, list[str]] = {}
    neighbours: list[str] = []
    for name, question in score.questions.items():
        if name in chosen:
            grouped.setdefault(chosen[name], []).append(name)
            neighbours = []
            continue
        together = {n: score.questions[n] for n in [*neighbours, name]}
        fits = (
            neighbours
            and graph.place[name] not in gates
            and graph.behind(names(question.ask_if)).isdisjoint(neighbours)
            and len({isinstance(other, MeasurementSpec) for other in together.values()}) == 1
            and sum(len([*fields.fields_of(*pair)]) for pair in together.items())
            <= _ROWS_ON_A_SCREEN
        )
        if not fits:
            neighbours = grouped[f"screen__{name}"] = []
        neighbours.append(name)
    return grouped


class _QuestionRows:
    def __init__(self, name: str) -> None:
        self.name = name

    def ask(self, voice: LabelRenderer) -> str:
        return voice.edition.score.questions[self.name].ask

    def hint(self, voice: LabelRenderer) -> str | None:
        return voice.edition.score.questions[self.name].hint

    def unit(self, other: str | None, voice: LabelRenderer) -> str | None:
        question = voice.edition.score.questions[self.name]
        assert isinstance(question, MeasurementSpec)
        return voice.edition.unit(other) if other else question.unit

    def choice(self, choice: str, voice: LabelRenderer) -> str:
        return voice.words.answer(self.name, choice)

    def rows(self, score: Score) -> Iterator[SurveyRow]:
        question = score.questions[self.name]
        if isinstance(question, MeasurementSpec):
            yield from self.measurement(question)
            return
        row = yes_no(self.name, self.ask, self.hint)
        if isinstance(question, ChoiceSpec):
            choices: dict[str, Label] = {c: partial(self.choice, c) for c in question.choices}
            row = replace(
                row, type=f"select_one choices__{self.name}", choices=choices, appearance=""
            )
        if question.optional:
            list_name = row.type if isinstance(question, ChoiceSpec) else f"{row.type}_unknown"
            row = replace(
                row, type=list_name, choices={**row.choices, UNKNOWN: phrase("form.unknown")}
            )
        yield row

    def measurement(self, question: MeasurementSpec) -> Iterator[SurveyRow]:
        name = self.name
        if question.optional:
            known = {YES: phrase("form.measured"), NO: phrase("form.not_measured")}
            row = yes_no(fields.known_field(name), self.ask)
            yield replace(row, type="select_one measured", choices=known)
        if question.other_units or question.from_birth_date:
            units: dict[str, Label] = {fields.MAIN_UNIT: partial(self.unit, None)}
            units |= {unit_code(other): partial(self.unit, other) for other in question.other_units}
            if question.from_birth_date:
                units[fields.BIRTH_DATE] = phrase("form.birth_date")
            yield SurveyRow(
                f"select_one units__{name}",
                fields.unit_field(name),
                lambda voice: voice.say("form.which_unit", name=voice.words.name(name)),
                appearance=SIDE_BY_SIDE,
                choices=units,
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
                constraint_message=lambda voice: voice.say(
                    "form.age_limits", limits=self.limits(question.range, None, voice)
                ),
                appearance="no-calendar",
            )

    def limits(self, limits: Span, other: str | None, voice: LabelRenderer) -> str:
        high, unit = plain(limits.high), self.unit(other, voice)
        high = voice.edition.say("words.quantity", number=high, unit=unit) if unit else high
        return voice.edition.say("words.from_to", low=plain(limits.low), high=high)

    def box(
        self, field: str, question: MeasurementSpec, other: str | None, limits: Span
    ) -> SurveyRow:
        def label(voice: LabelRenderer) -> str:
            unit = self.unit(other, voice)
            return (
                voice.say("form.in_unit", ask=self.ask(voice), unit=unit)
                if unit
                else self.ask(voice)
            )

        def hint(voice: LabelRenderer) -> str:
            allowed = voice.edition.say("form.limits", limits=self.limits(limits, other, voice))
            return " ".join(filter(None, [self.hint(voice), allowed]))

        def message(voice: LabelRenderer) -> str:
            key = "form.whole_limits" if question.whole else "form.decimal_limits"
            return voice.say(key, limits=self.limits(limits, other, voice))

        kind = "integer" if question.whole else "decimal"
        return SurveyRow(kind, field, label, hint, required=True, constraint_message=message)
