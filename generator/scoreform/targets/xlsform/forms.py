"""A score's two forms: the one that scores, and the one that records what followed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from scoreform.definition.schema import DRAWS
from scoreform.i18n.localised import LocalisedScore, fingerprint
from scoreform.logic.compile import compile_logic
from scoreform.logic.result_view import ResultView
from scoreform.logic.shown import NUMERIC_OUTPUTS
from scoreform.logic.terms import Step
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.fields import LAB_RESULT, LAB_RESULTS, TREATMENT_STARTED
from scoreform.program.program import Program
from scoreform.targets.xlsform.labels import LabelRenderer, bold, paragraphs
from scoreform.targets.xlsform.questions import programme_rows, question_screens, yes_no
from scoreform.targets.xlsform.rows import Form, SurveyRow, group, make_form, note, phrase
from scoreform.targets.xlsform.xpath import xpath


def score_form(editions: Sequence[LocalisedScore]) -> Form:
    """The first edition is the default language."""
    score, mark = editions[0].score, fingerprint(editions)
    graph = Program(score)
    logic = compile_logic(graph)
    result_screen = ResultView(graph, logic)
    rows = [
        note("note__about", lambda voice: _about(voice, mark)),
        *group("visit__screen", programme_rows(score), phrase("form.visit")),
        *question_screens(graph, logic),
        *_draw(graph),
        *_calculations([*logic.steps, *result_screen.steps.listed]),
        SurveyRow("calculate", fields.FINGERPRINT, calculation=f"'{mark}'"),
        *result_screen.rows,
    ]
    return _form(rows, editions, score.id, score.title, mark)


def follow_up_form(editions: Sequence[LocalisedScore]) -> Form:
    """Its export is the lab file of a cut-off review. It holds no logic."""
    score = editions[0].score
    shared = {row.name: row for row in programme_rows(score)}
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
    title = editions[0].say("form.follow_up", title=score.title)
    screen = group("follow_up", rows, None)
    return _form(screen, editions, f"{score.id}-follow-up", title, fingerprint(editions))


def _form(
    rows: list[SurveyRow], editions: Sequence[LocalisedScore], id: str, title: str, mark: str
) -> Form:
    return make_form(
        rows,
        editions,
        form_title=title.replace("${", "$\u200b{"),
        form_id=id,
        version=f"{editions[0].score.version}-{mark}",
        instance_name=f"${{{fields.CLIENT_ID}}}",
        style="pages",
    )


def _about(voice: LabelRenderer, mark: str) -> str:
    score = voice.edition.score
    return paragraphs(
        bold(score.title),
        *filter(None, [score.issued_by]),
        *(
            voice.say("words.answered", name=bold(h), answer=text)
            for h, text in voice.words.about()
        ),
        voice.say("form.edition", id=score.id, version=score.version, fingerprint=mark),
    )


def _draw(graph: Program) -> Iterator[SurveyRow]:
    if any(result.test_anyway for result in graph.score.results.values()):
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
