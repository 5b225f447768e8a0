"""A score's two forms: the one that scores, and the one that records what followed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from scoreform.expressions.types import YES
from scoreform.i18n.localised import LocalisedScore, fingerprint
from scoreform.logic.compile import compile_logic
from scoreform.logic.result_view import Note, ResultView, Section, result_view
from scoreform.logic.terms import Field, Steps, Term, equals
from scoreform.program import fields
from scoreform.program.nodes import DRAWS
from scoreform.program.program import Program
from scoreform.targets.xlsform.case_list import OPENS_CASE, new_case, new_case_rows
from scoreform.targets.xlsform.follow_up import closed_case, follow_up_rows
from scoreform.targets.xlsform.labels import LabelRenderer
from scoreform.targets.xlsform.programme import metadata_rows, programme_rows
from scoreform.targets.xlsform.questions import question_screens
from scoreform.targets.xlsform.rows import (
    Entity,
    Form,
    RowMedia,
    SurveyRow,
    calculations,
    group,
    make_form,
    note,
    phrase,
)


def score_form(localisations: Sequence[LocalisedScore], rows: Sequence[SurveyRow] = ()) -> Form:
    """The first language is the default. `rows` take the place of the score's own."""
    program = localisations[0].program
    entity = new_case(program) if program.follow_up and not rows else None
    rows = rows or score_rows(localisations, opens_cases=True)
    return _form(rows, localisations, program.about.id, program.about.title, entity)


def score_rows(
    localisations: Sequence[LocalisedScore], *, opens_cases: bool = False
) -> list[SurveyRow]:
    """Only the score's own form `opens_cases`, since that needs an `entities` sheet."""
    program, mark = localisations[0].program, fingerprint(localisations)
    logic, display_steps = compile_logic(program), Steps()
    view = result_view(program, logic, display_steps)
    linked = program.follow_up if opens_cases else None
    visit = [note("note__use_for", _use_for), *chain(*programme_rows(program).values())]
    listed = [note("note__listed", phrase("follow_up.listed"), OPENS_CASE)] if linked else []
    return [
        *metadata_rows(program),
        *group("visit__screen", visit, phrase("form.visit")),
        *question_screens(program, logic),
        *_draw(program),
        *calculations([*logic.steps, *display_steps.listed]),
        SurveyRow("calculate", fields.FINGERPRINT, calculation=f"'{mark}'"),
        *(new_case_rows(program, linked, logic) if linked else ()),
        *_result_screen(view, mark, listed),
    ]


def follow_up_form(localisations: Sequence[LocalisedScore]) -> Form:
    """Its export is the lab file of a cut-off review."""
    program = localisations[0].program
    title = localisations[0].say("form.follow_up", title=program.about.title)
    entity = closed_case(program) if program.follow_up else None
    id = f"{program.about.id}-follow-up"
    return _form(follow_up_rows(program), localisations, id, title, entity)


def _form(
    rows: Sequence[SurveyRow],
    localisations: Sequence[LocalisedScore],
    id: str,
    title: str,
    entity: Entity | None,
) -> Form:
    return make_form(
        rows,
        localisations,
        entity,
        form_title=title.replace("${", "$\u200b{"),
        form_id=id,
        version=f"{localisations[0].program.about.version}-{fingerprint(localisations)}",
        instance_name=f"${{{fields.CLIENT_ID}}}",
        style="pages",
    )


def _use_for(renderer: LabelRenderer) -> str:
    score, say = renderer.localised.program.about, renderer.say
    lines = (("use_for", score.use_for), ("not_for", score.not_for))
    return renderer.joined(
        *(
            say("words.answered", name=renderer.bold(say(f"words.{key}")), answer=text)
            for key, text in lines
            if text
        )
    )


def about(mark: str, renderer: LabelRenderer) -> str:
    score = renderer.localised.program.about
    return renderer.paragraphs(
        renderer.bold(score.title),
        *filter(None, [score.issued_by]),
        *(
            renderer.say("words.answered", name=renderer.bold(h), answer=text)
            for h, text in renderer.words.about()
        ),
        renderer.say("form.edition", id=score.id, version=score.version, fingerprint=mark),
    )


def _result_screen(view: ResultView, mark: str, last: list[SurveyRow]) -> list[SurveyRow]:
    tick_box = SurveyRow(
        "select_multiple details__list",
        fields.DETAILS,
        hint=phrase("form.details"),
        choices={YES: phrase("form.show_details")},
    )
    inner = [*chain(*map(_rows_of, view.details)), note("note__about", partial(about, mark))]
    details = _section("section__details", inner, equals(Field(fields.DETAILS), YES))
    rows = [*chain(*map(_rows_of, view.glance)), *last, tick_box, *details]
    return group("result__screen", rows, phrase("form.result"), view.shown)


def _rows_of(part: Note | Section) -> list[SurveyRow]:
    if isinstance(part, Note):
        media = RowMedia(part.result.image, part.result.audio) if part.result else RowMedia()
        return [replace(note(part.name, part.text, part.shown, part.hint), media=media)]
    return _section(part.name, chain(*map(_rows_of, part.parts)), part.shown)


def _section(name: str, rows: Iterable[SurveyRow], shown: Term) -> list[SurveyRow]:
    """A part of a screen. It has no heading, which Collect would not show."""
    start, *rest = group(name, rows, None, shown)
    return [replace(start, appearance=""), *rest]


def _draw(program: Program) -> Iterator[SurveyRow]:
    if program.draws:
        about = (
            "Drawn once, as a default, so that reopening the form or changing an answer keeps it"
        )
        yield SurveyRow(
            "hidden", fields.DRAW, default=f"int(random() * {DRAWS})", explanation=about
        )
