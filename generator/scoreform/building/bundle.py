"""One build: the forms, the paper and the evidence that they agree with the definition."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import product
from pathlib import Path

from scoreform.authoring.checking import remarks
from scoreform.crosstest.follow_up import with_follow_up
from scoreform.crosstest.paper.check import PaperCheck, check_paper
from scoreform.crosstest.report import report_page
from scoreform.crosstest.run import CrossTest, Run
from scoreform.definition.library import ScoreLike, library_ids
from scoreform.engines.workers import workers
from scoreform.program.media import media_folder
from scoreform.releasing.fitness import require_fit_for_use
from scoreform.releasing.release import Release, prepare
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import MANIFEST, check_folder, digest, install, write_file
from scoreform.system.progress import Progress, silently
from scoreform.targets.paper.documents import PaperOptions, print_documents
from scoreform.targets.xlsform.forms import follow_up_form, score_form
from scoreform.targets.xlsform.rows import Form

DEFINITION = "definition.yaml"


@dataclass(frozen=True)
class Bundle:
    """A build that has passed every test, in memory."""

    release: Release
    form: Form
    crosstest: CrossTest
    paper: PaperCheck
    files: Mapping[str, bytes]
    follow_up: Form | None = None


@dataclass(frozen=True)
class Built:
    id: str
    fingerprint: str
    folder: Path
    files: tuple[str, ...]
    crosstest: CrossTest
    remarks: tuple[str, ...]


def build(
    *scores: ScoreLike,
    out: Path | str = "build",
    languages: Sequence[str] | None = None,
    paper: PaperOptions | None = None,
    progress: Progress = silently,
) -> list[Built]:
    """Write `out/<id>/` for each score, or for the whole library. Each is cross-tested first."""
    workers().warm_up()
    releases = [prepare(score, languages) for score in scores or library_ids()]
    counts = Counter(release.definition.score.id for release in releases)
    if repeated := [name for name, count in counts.items() if count > 1]:
        cause = f"Two of these scores have the id '{repeated[0]}', and would share a folder."
        raise ScoreformError(Problem(cause, "Give each its own id."))
    for release in releases:
        _check_folder(release, Path(out))
    return [_write(made, Path(out)) for made in bundles(releases, paper, progress)]


def _check_folder(release: Release, out: Path) -> None:
    id, codes = (
        release.definition.score.id,
        [localised.language for localised in release.localisations],
    )
    forms = product((id, f"{id}-follow-up"), ("xlsx", "xml"))
    paper = product(
        ("card", "wall-chart", "register", "training", "tables"), codes, ("html", "pdf")
    )
    names = [*(f"{a}.{b}" for a, b in forms), *(f"{a}-{b}.{c}" for a, b, c in paper)]
    check_folder(out / id, [DEFINITION, "crosstest.html", *names], id)


def bundles(
    releases: Sequence[Release], paper: PaperOptions | None = None, progress: Progress = silently
) -> Iterator[Bundle]:
    """Raises `ScoreformError` for a score that is not fit for use, or any mismatch."""
    require_fit_for_use(*releases)
    for release in releases:
        require_media(release)
    with ExitStack() as runs:
        # The workers test the earlier forms while the later ones are printed.
        drafts = []
        for done, release in enumerate(releases):
            progress("Printing", done, len(releases))
            form = score_form(release.localisations)
            run = runs.enter_context(Run.begun(release, form))
            drafts.append((form, run, *_print(run, paper)))
        progress("Printing", len(releases), len(releases))
        for draft in drafts:
            yield _bundle(*draft, progress)


def require_media(release: Release) -> None:
    """A resolved definition scores without its files, but a phone needs them."""
    program = release.definition.program
    fix = f"Put it in the folder {media_folder(program.about.id)}, beside the definition."
    file = release.definition.document.file
    if absent := [media.name for media in program.media.values() if not media.content]:
        raise ScoreformError(*(Problem(f"There is no file '{n}'.", fix, file) for n in absent))


def follow_up_forms(release: Release) -> list[Form]:
    """None if no laboratory test follows the score."""
    has_laboratory = release.definition.program.has_laboratory
    return [follow_up_form(release.localisations)] if has_laboratory else []


def passed(run: Run, form: Form, follow_up: Form | None, progress: Progress) -> CrossTest:
    """For forms that are about to go out. Raises `ScoreformError` on any mismatch."""
    test = run.passed(progress)
    return with_follow_up(test, run, form, follow_up) if follow_up else test


def _print(run: Run, paper: PaperOptions | None) -> tuple[dict[str, bytes], PaperCheck]:
    release = run.release
    pages: dict[str, bytes] = {}
    for localised in release.localisations:
        pages |= print_documents(localised, release.fingerprint, paper)
    return pages, check_paper(
        release.definition.program, release.localisations, pages, run.plan.cases()
    )


def _bundle(
    form: Form, run: Run, pages: Mapping[str, bytes], printed: PaperCheck, progress: Progress
) -> Bundle:
    release = run.release
    files = {**pages, DEFINITION: release.definition.resolved().encode()}
    follow_up = next(iter(follow_up_forms(release)), None)
    for each in filter(None, (form, follow_up)):
        files |= {f"{each.form_id}.xlsx": each.xlsx, f"{each.form_id}.xml": each.xml.encode()}
        files |= {f"{media_folder(each.form_id)}/{m.name}": m.content for m in each.attachments}
    crosstest = passed(run, form, follow_up, progress)
    crosstest = replace(crosstest, caveats=(*crosstest.caveats, *printed.not_compared))
    files["crosstest.html"] = report_page(release.definition.program, crosstest, printed).encode()
    files[MANIFEST] = _manifest(release, crosstest, files)
    return Bundle(release, form, crosstest, printed, files, follow_up)


def _manifest(release: Release, crosstest: CrossTest, files: Mapping[str, bytes]) -> bytes:
    """It holds no time and no path, so that two builds give the same bytes."""
    score = release.definition.score
    manifest = {
        "format": 1,
        "id": score.id,
        "version": score.version,
        "fingerprint": release.fingerprint,
        "status": score.standing.status,
        "approval": release.localisations[0].approval._asdict(),
        "languages": [localised.language for localised in release.localisations],
        "made_with": {name: version(name) for name in ("scoreform", "pyxform")},
        "crosstest": {
            name: getattr(crosstest, name)
            for name in ("engine", "cases", "mismatches", "exhaustive")
        },
        "files": {name: digest(content) for name, content in sorted(files.items())},
    }
    return f"{json.dumps(manifest, indent=2)}\n".encode()


def keep_definition(release: Release, out: Path | str = "build") -> Path:
    """For a form that reaches phones without a build being written."""
    path = Path(out, release.definition.score.id, release.kept_as)
    if not path.exists():
        write_file(path, release.definition.resolved())
    return path


def _without_audio(release: Release) -> Iterator[str]:
    recorded = release.definition.program.recordings
    for language in (localised.language for localised in release.localisations):
        if lacking := sum(language not in audio for audio in recorded):
            yield f"In '{language}', {lacking} of the {len(recorded)} texts with audio have none."


def _write(bundle: Bundle, out: Path) -> Built:
    score, fingerprint = bundle.release.definition.score, bundle.release.fingerprint
    install(out / score.id, bundle.files, {bundle.release.kept_as: bundle.files[DEFINITION]})
    names, noted = (
        tuple(sorted(bundle.files)),
        (*remarks(bundle.release), *_without_audio(bundle.release)),
    )
    if 2 * bundle.paper.sent_to_phone > bundle.paper.cases:
        noted += (
            "A pen cannot work this out, so for most patients the paper says to use the phone.",
        )
    return Built(score.id, fingerprint, out / score.id, names, bundle.crosstest, noted)
