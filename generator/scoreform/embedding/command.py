"""`embed`, and the check of its output before that is published."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scoreform.building.bundle import require_media
from scoreform.crosstest.run import CrossTest
from scoreform.definition.document import Document, parse_document
from scoreform.definition.library import ScoreLike, load
from scoreform.embedding.host import Host
from scoreform.embedding.languages import match_languages
from scoreform.embedding.names import MAPPING_COLUMN, Names, group_of
from scoreform.embedding.remarks import remarks
from scoreform.embedding.reuse import read_reuse
from scoreform.embedding.rows import embedded_rows
from scoreform.embedding.testing import crosstest_embedded
from scoreform.embedding.writing import require_host_kept, written
from scoreform.engines.attachments import beside
from scoreform.engines.workers import cores, workers
from scoreform.engines.xform import XForm
from scoreform.program.media import media_folder
from scoreform.releasing.fitness import require_fit_for_use
from scoreform.releasing.release import Release
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError
from scoreform.system.files import Output
from scoreform.system.progress import Progress, silently
from scoreform.tables.mapping import MappingLike, read_mapping
from scoreform.targets.xlsform.rows import to_xform

_COMMAND = "embed"


@dataclass(frozen=True)
class EmbeddedForm:
    """A host with a score in it that has passed the cross-test, in memory."""

    release: Release
    xlsx: bytes
    xml: str
    attachments: Mapping[str, bytes]
    """The score's files, and those of the host's that lie beside it."""
    missing_files: tuple[str, ...]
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
    if out.suffix.lower() != Path(host).suffix.lower() and Path(host).suffix.lower() == ".xlsx":
        raise ScoreformError(Problem("The new form is a workbook.", "End its name in .xlsx.", out))
    inputs = [host, None if isinstance(mapping, Document) else mapping]
    output = Output(out, _COMMAND, overwrite=overwrite, inputs=inputs)
    work = _Embedding(score, Path(host), into, mapping, languages)
    folder = out.with_name(media_folder(out.stem))
    files = {
        Output(folder / name, _COMMAND, overwrite=overwrite): content
        for name, content in work.attachments.items()
        if not _holds(folder / name, content)
    }
    test = work.crosstest(answers or {}, progress)
    for file, content in files.items():
        file.write(content)
    output.write(work.xlsx)

    reuse, names = work.reuse, work.names
    sources = {name: reuse.host_fields(name) for name in reuse.questions}
    sources |= {name: entry.host_fields for name, entry in reuse.recorded.items()}
    public = (row.name for row in work.rows if "__" not in row.name)
    return Embedded(
        file=out,
        score=test.score,
        fingerprint=test.fingerprint,
        group=work.host.score_path,
        rows=len(work.rows),
        replaced=work.host.earlier is not None,
        cases=test.cases,
        mismatches=test.mismatches,
        reused={name: tuple(each.name for each in own) for name, own in sources.items()},
        renamed={name: names.field(name) for name in public if names.field(name) != name},
        languages={name: each.language for name, each in work.languages.by_host_name.items()},
        attachments=tuple(folder / name for name in work.attachments),
        remarks=work.remarks(),
        crosstest=replace(test, form=str(out)),
    )


def checked(score: ScoreLike, path: Path | str, *, progress: Progress = silently) -> EmbeddedForm:
    """A form that `embed` wrote, tested again. Refused unless it holds the score as that is now."""
    work = _Embedding(score, Path(path), None, None, None)
    host = work.host
    if work.form.xml != host.form.xml:
        edited = next(host.edited_rows(), None)
        cause = (
            f"The score's rows were changed by hand, first in {edited}."
            if edited
            else "The score, or a row that it reads, has changed since it was put into this form."
        )
        fix = f"Run scoreform embed on this file again, with --into {host.into.name}."
        raise host.problem(cause, fix)
    test = work.crosstest({}, progress)
    return EmbeddedForm(
        work.languages.release, host.xlsx, host.form.xml, work.attachments, work.missing, test
    )


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


class _Embedding:
    """The new workbook, not yet tested."""

    def __init__(
        self,
        score: ScoreLike,
        path: Path,
        into: str | None,
        mapping: MappingLike | None,
        languages: Sequence[str] | None,
    ) -> None:
        workers().warm_up(min(cores(), 2))
        definition = load(score)
        self.program = program = definition.program
        self.host = host = Host(path, program.about.id, into)
        earlier = _stored_options(host)
        self.kept_mapping = mapping is None and bool(earlier.get("columns"))
        if self.kept_mapping:
            stored = json.dumps({"format": 1, "columns": earlier["columns"]}, ensure_ascii=False)
            mapping = parse_document(stored, f"The mapping stored in {path}")
        document, columns = read_mapping(mapping)
        languages = languages or earlier.get("languages")

        self.languages = match_languages(definition, host, languages)
        release = self.languages.release
        require_fit_for_use(release)
        require_media(release)
        self.reuse = read_reuse(document, columns, program, host)
        self.rows = embedded_rows(release, self.reuse, host)
        self.names = Names(program.about.id, host.taken_names - {group_of(program.about.id)})
        options = {"columns": document.data.get("columns"), "languages": languages}
        given = {key: value for key, value in options.items() if value}
        stored = json.dumps(given) if given else ""
        self.xlsx = written(host, self.rows, self.names, self.languages.by_host_name, stored)

        label = f"{path} with the score in it"
        form = XForm.parse(to_xform(self.xlsx, label)[0], label)
        require_host_kept(host, form)
        wanted = [
            *form.data_files,
            *re.findall(r"jr://(?:images|audio|video)/([^<\"]+)<", form.xml),
        ]
        own = {m.name: m.content for m in program.media.values() if m.name in wanted}
        theirs = [name for name in dict.fromkeys(wanted) if name not in own and name != "-"]
        self.attachments = {**dict(beside(path, theirs)), **own}
        self.missing = tuple(name for name in theirs if name not in self.attachments)
        lists = {
            name: self.attachments[name] for name in form.data_files if name not in self.missing
        }
        self.form = replace(form, attachments=lists)

    def crosstest(self, answers: Mapping[str, str], progress: Progress) -> CrossTest:
        try:
            fixed = {self.host.field(name).name: text for name, text in answers.items()}
        except InvalidValueError as error:
            raise ScoreformError(Problem(error.cause, error.fix, place="--set")) from None
        return crosstest_embedded(self.form, self.host, self.reuse, self.languages, fixed, progress)

    def remarks(self) -> tuple[str, ...]:
        kept = ["The mapping of the earlier run was used again."] * self.kept_mapping
        return (*kept, *remarks(self.program, self.host, self.names, self.reuse, self.languages))


def _stored_options(host: Host) -> dict[str, Any]:
    try:
        options = json.loads(host.earlier_mapping or "{}")
    except ValueError:
        options = None
    codes = options.get("languages", []) if isinstance(options, dict) else None
    if not isinstance(codes, list) or not all(isinstance(code, str) for code in codes):
        cause = f"The cell under {MAPPING_COLUMN} is damaged."
        raise host.problem(cause, "Empty it, and give the mapping with --map.", host.at)
    return dict(options)
