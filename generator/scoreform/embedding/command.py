"""`embed`, and the check of its output before that is published."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scoreform.crosstest.run import CrossTest
from scoreform.definition.document import Document
from scoreform.definition.library import ScoreLike
from scoreform.embedding.draft import Embedding
from scoreform.embedding.remarks import remarks
from scoreform.embedding.testing import crosstest_draft, not_as_written
from scoreform.program.media import media_folder
from scoreform.releasing.release import Release
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import Output
from scoreform.system.progress import Progress, silently
from scoreform.tables.mapping import MappingLike

_COMMAND = "embed"


@dataclass(frozen=True)
class EmbeddedForm:
    """A host with a score in it that has passed the cross-test, in memory."""

    release: Release
    xlsx: bytes
    xml: str
    attachments: Mapping[str, bytes]
    """The score's files, and those of the host's that lie beside it."""
    crosstest: CrossTest


@dataclass(frozen=True)
class Embedded:
    file: Path
    score: str
    fingerprint: str
    group: str
    """The path of the group that holds the score's rows."""
    rows: int
    replaced: bool
    """Whether the host had this score already."""
    cases: int
    mismatches: int
    reused: Mapping[str, tuple[str, ...]]
    """The host's fields behind each question or recorded field."""
    renamed: Mapping[str, str]
    """The score's fields whose names the host had, and what they are called now."""
    languages: Mapping[str, str]
    """The code of the texts in each of the host's languages."""
    attachments: tuple[Path, ...]
    remarks: tuple[str, ...]
    crosstest: CrossTest


def embed(
    score: ScoreLike,
    host: Path | str,
    *,
    into: str,
    out: Path | str,
    mapping: MappingLike | None = None,
    languages: Sequence[str] | None = None,
    answers: Mapping[str, str] | None = None,
    overwrite: bool = False,
    progress: Progress = silently,
) -> Embedded:
    """Write a copy of `host` with the score at the end of the group or repeat `into`.

    Without `mapping` or `languages`, those of an earlier run are kept. `answers` fixes some of the
    host's questions for the cross-test. On any mismatch it raises, and nothing is written.
    """
    out = Path(out)
    if out.suffix.lower() != ".xlsx":
        raise ScoreformError(Problem("The new form is a workbook.", "End its name in .xlsx.", out))
    inputs = [host, None if isinstance(mapping, Document) else mapping]
    output = Output(out, _COMMAND, overwrite=overwrite, inputs=inputs)
    draft = Embedding(score, Path(host), into, mapping, languages)
    folder = out.with_name(media_folder(out.stem))
    files = {
        Output(folder / name, _COMMAND, overwrite=overwrite): content
        for name, content in draft.attachments.items()
        if not _holds(folder / name, content)
    }
    test = crosstest_draft(draft, answers, progress)
    for file, content in files.items():
        file.write(content)
    output.write(draft.xlsx)

    reuse, names = draft.reuse, draft.names
    sources = {name: reuse.host_fields(name) for name in reuse.questions}
    sources |= {name: entry.host_fields for name, entry in reuse.recorded.items()}
    public = (row.name for row in draft.rows if "__" not in row.name)
    return Embedded(
        file=out,
        score=test.score,
        fingerprint=test.fingerprint,
        group=draft.host.score_path,
        rows=len(draft.rows),
        replaced=draft.host.earlier is not None,
        cases=test.cases,
        mismatches=test.mismatches,
        reused={name: tuple(each.name for each in own) for name, own in sources.items()},
        renamed={name: names.field(name) for name in public if names.field(name) != name},
        languages={name: each.language for name, each in draft.languages.by_host_name.items()},
        attachments=tuple(folder / name for name in draft.attachments),
        remarks=tuple(remarks(draft)),
        crosstest=replace(test, form=str(out)),
    )


def checked(score: ScoreLike, path: Path | str, *, progress: Progress = silently) -> EmbeddedForm:
    """A form that `embed` wrote, tested again. Refused unless it holds the score as that is now."""
    draft = Embedding(score, Path(path))
    host = draft.host
    if draft.form.xml != host.form.xml:
        raise not_as_written(host)
    test = crosstest_draft(draft, None, progress)
    others = (f"the score '{id}', also in this form" for id in host.other_scores)
    test = replace(test, caveats=(*test.caveats, *others))
    return EmbeddedForm(draft.release, host.xlsx, host.form.xml, draft.attachments, test)


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
