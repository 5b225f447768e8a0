"""`crosstest` for any form. One that `embed` wrote is tested as `embed` tests it."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

from scoreform.cases.plan import plan_for
from scoreform.crosstest import run
from scoreform.crosstest.form_file import MAX_FORM_BYTES
from scoreform.crosstest.session import EngineName
from scoreform.definition.library import ScoreLike, load
from scoreform.embedding.names import stamp_of
from scoreform.engines.workers import cores, workers
from scoreform.releasing.release import prepare
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import ZIP_DAMAGE
from scoreform.system.progress import Progress, silently


def crosstest(
    score: ScoreLike,
    form: Path | str | None = None,
    *,
    mapping: Path | str | None = None,
    engine: EngineName = "javarosa",
    languages: Sequence[str] | None = None,
    exhaustive: bool = False,
    sample: int | None = None,
    answers: Mapping[str, str] | None = None,
    progress: Progress = silently,
) -> run.CrossTest:
    """Test the score's own form or, with `form`, any .xlsx or .xml file that computes the score.

    `mapping` gives that form's own names and codes, and `answers` fixes questions around the score.
    A mismatch raises nothing: see `mismatches`, `diagnoses` and `caveats`.
    """
    started = time.perf_counter()
    workers().warm_up(cores() if exhaustive else 1)
    definition = load(score)
    plan = plan_for(definition.program, exhaustive)
    plan = plan.sample(sample) if sample else plan
    if form is None:
        if mapping:
            raise ScoreformError(Problem("A mapping describes a form.", "Give the form too."))
        return run.of_own_form(prepare(definition, languages), plan, engine, started, progress)
    if not _holds(Path(form), stamp_of(definition.score.id)):
        release = prepare(definition, languages)
        return run.of_their_form(
            release, plan, Path(form), mapping, answers or {}, engine, started, progress
        )
    if engine != "javarosa":
        cause = "A form with an embedded score can only be tested on JavaRosa."
        raise ScoreformError(Problem(cause, "Leave out --engine.", form))

    from scoreform.embedding.draft import Embedding
    from scoreform.embedding.testing import crosstest_as_it_stands

    draft = Embedding(definition, Path(form), None, mapping, languages)
    return crosstest_as_it_stands(draft, plan, answers, progress)


def _holds(workbook: Path, name: str) -> bool:
    """Whether a cell is this name. Whoever reads the file next reports what is wrong with it."""
    with suppress(*ZIP_DAMAGE), ZipFile(workbook) as zipped:
        parts = zipped.infolist()
        is_small = sum(part.file_size for part in parts) <= MAX_FORM_BYTES
        return is_small and any(f">{name}<".encode() in zipped.read(part) for part in parts)
    return False
