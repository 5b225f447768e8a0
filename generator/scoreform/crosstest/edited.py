"""Forms that someone has edited: knowing them, and the cases that their edits call for."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from random import Random

from scoreform.cases.levels import VISIT, can_enter, finest_step
from scoreform.cases.patterns import combinations
from scoreform.cases.plan import Plan
from scoreform.crosstest.audit import xpath
from scoreform.crosstest.caveats import named
from scoreform.crosstest.entering import Entering, has_first_layout
from scoreform.crosstest.form_file import FormFile
from scoreform.crosstest.session import EngineName, FormSession, Job
from scoreform.engines.protocol import Watch
from scoreform.engines.xform import EXPRESSIONS, FormNode, XForm
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE, Answer, Answers
from scoreform.program.nodes import Measurement
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError, did_you_mean

_MOST_CONTEXTS = 64
_BACKGROUNDS = 8


def is_edited_copy(form: XForm, built: XForm) -> bool:
    """Whether it began as a built form. Nobody else gives rows the names of the working rows."""
    shared = form.nodes.keys() & built.nodes.keys()
    return any("__" in name for name in shared)


def not_run(theirs: FormFile, built: XForm, watch: Watch, engine: EngineName) -> Iterator[str]:
    """Caveats about rows in another dialect, and about lists that the score reads.

    Raises `ScoreformError` if such a row is a part of the score.
    """
    form = theirs.form
    needed = form.dependencies(sorted(form.nodes.keys() & (watch.values | watch.visible)))
    foreign = {path.rpartition("/")[2]: cells for path, cells in theirs.refused.items()}
    for name in (name for name in foreign if name in needed or name in built.nodes):
        cause = f"pyxform cannot convert it: '{name}' has {' and '.join(foreign[name].values())}."
        raise ScoreformError(
            Problem(cause, "Correct it.", form.file, place=f"row {theirs.row(name)}")
        )
    yield from named("rows in another dialect ({})", foreign)
    written = " ".join(form.nodes[name].expressions for name in needed)
    unloaded = form.missing_files if engine == "javarosa" else form.data_files
    read = (file for file in unloaded if file.rpartition(".")[0] in written)
    yield from named("what it reads from {}, which was not loaded", read)
    if "pulldata" in written and form.attachments:
        yield "ODK Collect's own pulldata(), which was imitated"


def changed_rows(form: XForm, built: XForm, watch: Watch) -> list[str]:
    """The rows behind the watched ones whose expressions are not as built, inputs first."""
    compared = watch.values | watch.visible
    watched = [name for name in built.nodes if name in compared and name in form.nodes]
    return [
        name
        for name in form.dependencies(watched)
        if _logic_of(form.nodes[name]) != _logic_of(built.nodes.get(name) or FormNode(""))
    ]


def _logic_of(node: FormNode) -> list[str]:
    return [node.written(column).replace(" ", "") for column in EXPRESSIONS]


def at_edited_numbers(
    form: XForm, changed: list[str], program: Program, plan: Plan
) -> Iterator[Answers]:
    """An edit may hold a new threshold, so its numbers are tried as answers."""
    random = Random(0)
    for row in changed:
        for name in form.dependencies([row]):
            question = program.questions.get(name)
            if not isinstance(question, Measurement):
                continue
            step = finest_step(question)
            near = {
                n + side * step
                for n in xpath.numbers(form.nodes[row].expressions)
                for side in (-1, 0, 1)
            }
            for value in sorted(value for value in near if can_enter(question, value)):
                yield {**plan.space.plainest(), name: value}
                yield from ({**plan.space.draw(random), name: value} for _ in range(_BACKGROUNDS))


def contexts(job: Job, patient: Answers) -> list[Mapping[str, str]]:
    """The ways to answer added questions that the score depends on, such as consent.

    Those that hide the whole score are left out. `job.context` holds answers that stay fixed.
    """
    form, program = job.form, job.localisations[0].program
    if strangers := [name for name in job.context if name not in form.nodes]:
        cause = f"It has no row '{strangers[0]}'."
        raise ScoreformError(Problem(cause, did_you_mean(strangers[0], form.nodes), form.file))
    own = Entering(program, has_first_layout(form, program)).every_row()
    settled = {*own, *job.context, VISIT_DATE, fields.DETAILS}
    with FormSession(job) as session:
        dependencies = form.dependencies(sorted(session.watch.values | session.watch.visible))
        levels = {
            name: _answers_to_try(form, name, dependencies)
            for name in dependencies
            if form.nodes[name].is_question and name not in settled
        }
        found = []
        for chosen in combinations(levels, _MOST_CONTEXTS, Random(0)):
            session.job = replace(
                job, context={**job.context, **{n: str(a) for n, a in chosen.items()}}
            )
            session.start_again()
            session.fill(patient)
            results = (session.record.read()[d.field] for d in program.decisions.values())
            if any(map(session.record.is_shown, own)) or any(results):
                found.append(session.job.context)
    if not found:
        fix = "Answer the questions that lead to it with --set, as in --set consent=yes."
        raise ScoreformError(Problem("The score's questions are never shown.", fix, form.file))
    return found


def _answers_to_try(form: XForm, name: str, rows: list[str]) -> list[Answer]:
    node = form.nodes[name]
    readers = [form.nodes[row] for row in rows if name in form.reads(row)]
    answers: list[str] = list(node.choices[:_MOST_CONTEXTS])
    if node.bind.get("type") in ("int", "decimal"):
        numbers = {
            int(n) + side
            for row in readers
            for n in xpath.numbers(row.expressions)
            for side in (-1, 0, 1)
        }
        answers += map(str, sorted(numbers | {1}))
    elif node.bind.get("type") == "date":
        answers.append(VISIT.isoformat())
    elif not answers:
        answers = [
            "x",
            *(t for row in readers for t in xpath.texts(row.expressions) if t),
        ]
    return [*dict.fromkeys(answers), *([] if node.bind.get("required") == "true()" else [""])]
