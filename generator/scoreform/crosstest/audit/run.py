"""An audit from start to end: what it found, and all that it left out."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING

from scoreform.cases.plan import Plan
from scoreform.crosstest.audit.binding import EITHER, UnmappedError, bind, outputs_of
from scoreform.crosstest.audit.entries import Translator
from scoreform.crosstest.audit.filling import Filler
from scoreform.crosstest.audit.outline import Outline
from scoreform.crosstest.audit.repeats import entries_to_try, mixed_entries, repeats_of
from scoreform.crosstest.audit.scope import AuditScope, scope_of, set_aside, unmapped_notes
from scoreform.crosstest.audit.tracing import Tracer
from scoreform.crosstest.audit.trials import Trials
from scoreform.crosstest.audit.unfinished import shown_too_early
from scoreform.crosstest.caveats import left_out_of_plan, named
from scoreform.crosstest.diagnosis import Diagnosis
from scoreform.crosstest.form_file import FormFile
from scoreform.crosstest.session import EngineName, RunTally
from scoreform.engines.workers import workers
from scoreform.program.answers import Answer, answer_text
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError

if TYPE_CHECKING:
    from scoreform.tables.mapping import MappingLike

_SLOW_SAMPLE = 200


@dataclass(frozen=True)
class Audit:
    tally: RunTally
    compared: tuple[str, ...]
    diagnoses: tuple[Diagnosis, ...]
    warnings: tuple[Diagnosis, ...]
    caveats: tuple[str, ...]
    set_aside: tuple[str, ...]
    is_exhaustive: bool


def audit(
    program: Program,
    file: FormFile,
    plan: Plan,
    mapping: "MappingLike | None",
    engine: EngineName,
    answers: Mapping[str, str],
) -> Audit:
    """Raises `UnmappedError`, with a draft, if the form's names or codes need a mapping."""
    # The workers import this module, and have no use for Polars.
    from scoreform.crosstest.audit.drafting import draft_mapping
    from scoreform.tables.mapping import read_mapping

    outline = Outline(file, is_for_web=engine != "javarosa")
    try:
        binding = bind(program, outline, *read_mapping(mapping))
    except UnmappedError as error:
        error.draft = "" if mapping else draft_mapping(program, outline)
        raise
    scope = scope_of(outline, binding, answers)
    _require_lists(scope, engine)
    return workers().submit(_run, program, scope, plan, engine).result()


def _require_lists(scope: AuditScope, engine: EngineName) -> None:
    """A list that is not there reads as empty, which would look like a wrong score."""
    form = scope.form
    if form.data_files and engine != "javarosa":
        cause = f"The score reads {', '.join(form.data_files)}, which this engine cannot load."
        raise ScoreformError(Problem(cause, "Leave out --engine.", form.file))
    if form.missing_files:
        cause = f"The score reads {', '.join(form.missing_files)}, which was not found."
        raise ScoreformError(Problem(cause, "Put it in the same folder as the form.", form.file))


def _run(program: Program, scope: AuditScope, plan: Plan, engine: EngineName) -> Audit:
    filler = Filler(scope, engine)
    with closing(filler.record):
        plan = plan.sample(_SLOW_SAMPLE) if filler.remembers else plan
        trials = Trials(Translator(program, scope), filler, plan)
        trials.run()
        if not trials.tally.cases:
            cause = "No record could be compared with the definition."
            raise ScoreformError(
                Problem(cause, "Check the mapping's units and codes.", scope.form.file)
            )
        tracer = Tracer(trials)
        diagnoses = tracer.diagnoses()
        early, warnings = shown_too_early(trials)
        own, untested = repeats_of(scope)
        if not filler.has_entries:
            own, untested = [], [*untested, *own]
        most = entries_to_try(scope)
        for repeat in own:
            diagnoses += mixed_entries(trials, repeat, most)
    caveats = [
        *_not_compared(program, scope),
        *_not_entered(trials),
        *named(f"more than {most} entries of {{}}", (path.rpartition("/")[2] for path in own)),
        *named("several entries of {}", (path.rpartition("/")[2] for path in untested)),
        *left_out_of_plan(program, plan, trials.tally, scope.binding.outputs),
        *[f"the cause of {tracer.untraced:,} of the mismatches"] * bool(tracer.untraced),
    ]
    return Audit(
        trials.tally,
        tuple(program.nodes[name].field for name in scope.binding.outputs),
        (*diagnoses, *early),
        tuple(warnings),
        tuple(caveats),
        tuple(set_aside(scope)),
        is_exhaustive=plan.exhaustive and not (trials.gaps.not_taken or trials.gaps.stopped_by),
    )


def _not_compared(program: Program, scope: AuditScope) -> Iterator[str]:
    outline, binding, nodes = scope.outline, scope.binding, scope.form.nodes
    yield "the words of its questions and advice"
    absent = (
        field for field, node in outputs_of(program).items() if node.name not in binding.outputs
    )
    yield from named("{}, which it does not have", absent)
    for source in binding.outputs.values():
        merged = (m for m in (*source.codes.values(), *source.shown.values()) if EITHER in m)
        yield from (f"whether a result is {meaning}" for meaning in dict.fromkeys(merged))
    given = (row for row in binding.input_rows if not outline.is_asked(row))
    yield from named("how {} is filled in", given)
    preset = (row for row in binding.input_rows if outline.is_asked(row) and nodes[row].default)
    yield from named("the preset answer of {}", preset)
    yield from named("other values than {}", (f"{row}={v}" for row, v in scope.fixed.items()))
    yield from named("the conditions that show {}", [*unmapped_notes(scope), *scope.left_out])
    yield from named(
        "rows in another dialect ({})", (n for n, r in outline.rows.items() if r.foreign)
    )
    if "pulldata" in scope.form.xml:
        yield "ODK Collect's own pulldata(), which was imitated"


def _not_entered(trials: Trials) -> Iterator[str]:
    gaps, outline = trials.gaps, trials.scope.outline
    not_taken = (f"{name}={_some(answers)}" for name, answers in gaps.not_taken.items())
    yield from named("answers that it does not take ({})", not_taken)
    not_allowed = (f"{row}={text}" for row, text in gaps.not_allowed.items())
    yield from named("values that it takes and the definition does not (such as {})", not_allowed)
    yield from named("the patients who are stopped by {}", map(outline.named, gaps.stopped_by))
    yield from named("all but a few answers to {}", trials.surroundings.sampled)
    yield from named("the answers {}, which it never offered", gaps.not_reached)
    yield from named("answers given in {}, which the mapping lacks", sorted(gaps.stand_ins))
    unscored = (f"{row}={text or '(blank)'}" for row, text in sorted(gaps.unscored))
    yield from named("people for whom it skips the score ({})", unscored)
    if gaps.has_contradictions:
        yield "answers that contradict each other, which it takes"


def _some(answers: Iterable[Answer]) -> str:
    """Every word, and the lowest and the highest number."""
    numbers = sorted(answer for answer in answers if isinstance(answer, Decimal))
    words = sorted(answer_text(answer) for answer in answers if not isinstance(answer, Decimal))
    return " or ".join([*dict.fromkeys(map(answer_text, numbers[:1] + numbers[-1:])), *words])
