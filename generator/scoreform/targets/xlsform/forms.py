"""A score's two forms: the one that scores, and the one that records what followed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from scoreform.i18n.localised import LocalisedScore, fingerprint
from scoreform.logic.compile import compile_logic
from scoreform.logic.result_view import Note, Section, result_view
from scoreform.logic.shown import NUMERIC_OUTPUTS
from scoreform.logic.terms import Step, Steps
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.fields import LAB_RESULT, LAB_RESULTS, TREATMENT_STARTED
from scoreform.program.nodes import DRAWS
from scoreform.program.program import Program
from scoreform.targets.xlsform.labels import LabelRenderer
from scoreform.targets.xlsform.questions import programme_rows, question_screens, yes_no
from scoreform.targets.xlsform.rows import Form, SurveyRow, group, make_form, note, phrase
from scoreform.targets.xlsform.xpath import xpath


def score_form(localisations: Sequence[LocalisedScore]) -> Form:
    """The first edition is the default language."""
    program, mark = localisations[0].program, fingerprint(localisations)
    logic, display_steps = compile_logic(program), Steps()
    view = result_view(program, logic, display_steps)
    rows = [
        note("note__about", lambda renderer: _about(renderer, mark)),
        *group("visit__screen", programme_rows(program), phrase("form.visit")),
        *question_screens(program, logic),
        *_draw(program),
        *_calculations([*logic.steps, *display_steps.listed]),
        SurveyRow("calculate", fields.FINGERPRINT, calculation=f"'{mark}'"),
        *_rows_of(view),
    ]
    return _form(rows, localisations, program.about.id, program.about.title, mark)


def follow_up_form(localisations: Sequence[LocalisedScore]) -> Form:
    """Its export is the lab file of a cut-off review. It holds no logic."""
    program = localisations[0].program
    shared = {row.name: row for row in programme_rows(program)}
    results = {result: phrase(f"form.lab_{result}") for result in LAB_RESULTS}
    rows = [
        shared[fields.CLIENT_ID],
        replace(shared[VISIT_DATE], name="follow_up_date", label=phrase("form.follow_up_date")),
        shared[fields.PRACTICE],
        SurveyRow(
            "select_one lab", LAB_RESULT, phrase("form.lab_result"), None, True, choices=results
        ),
        yes_no(TREATMENT_STARTED, phrase("form.treatment_started")),
    ]
    title = localisations[0].say("form.follow_up", title=program.about.title)
    screen = group("follow_up", rows, None)
    return _form(
        screen, localisations, f"{program.about.id}-follow-up", title, fingerprint(localisations)
    )


def _form(
    rows: list[SurveyRow], localisations: Sequence[LocalisedScore], id: str, title: str, mark: str
) -> Form:
    return make_form(
        rows,
        localisations,
        form_title=title.replace("${", "$\u200b{"),
        form_id=id,
        version=f"{localisations[0].program.about.version}-{mark}",
        instance_name=f"${{{fields.CLIENT_ID}}}",
        style="pages",
    )


def _about(renderer: LabelRenderer, mark: str) -> str:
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


def _rows_of(part: Note | Section, is_screen: bool = True) -> list[SurveyRow]:
    if isinstance(part, Note):
        return [note(part.name, part.text, part.shown, part.hint)]
    inner = (row for each in part.parts for row in _rows_of(each, is_screen=False))
    start, *rest = group(part.name, inner, part.heading, part.shown)
    return [start if is_screen else replace(start, appearance=""), *rest]


def _draw(program: Program) -> Iterator[SurveyRow]:
    if any(r.test_anyway for d in program.decisions.values() for r in d.results.values()):
        about = (
            "Drawn once, as a default, so that reopening the form or changing an answer keeps it"
        )
        yield SurveyRow(
            "hidden", fields.DRAW, default=f"int(random() * {DRAWS})", explanation=about
        )


def _calculations(steps: Iterable[Step]) -> Iterator[SurveyRow]:
    for step in steps:
        kind = "decimal" if step.name in NUMERIC_OUTPUTS else "calculate"
        yield SurveyRow(kind, step.name, calculation=xpath(step.term), explanation=step.about)
