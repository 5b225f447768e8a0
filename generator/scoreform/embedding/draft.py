"""The new workbook, before it is tested or written."""

import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from scoreform.building.bundle import require_media
from scoreform.crosstest.labels import require_right_labels
from scoreform.definition.document import Document, parse_document
from scoreform.definition.library import ScoreLike, load
from scoreform.embedding.entries import Entry, Reuse
from scoreform.embedding.host import Host
from scoreform.embedding.languages import match_languages
from scoreform.embedding.names import MAPPING_COLUMN, Names
from scoreform.embedding.reference import value_of
from scoreform.embedding.reuse import read_reuse
from scoreform.embedding.rows import embedded_rows
from scoreform.embedding.writing import require_host_kept, written
from scoreform.engines.attachments import beside
from scoreform.engines.workers import workers
from scoreform.engines.xform import XForm
from scoreform.program.program import Program
from scoreform.releasing.fitness import require_fit_for_use
from scoreform.system.errors import InvalidValueError, Problem
from scoreform.tables.mapping import MappingLike, read_mapping
from scoreform.targets.xlsform.rows import to_xform

_MEDIA = re.compile(r"jr://(?:images|audio|video)/([^<\"]+)<")


class Embedding:
    def __init__(
        self,
        score: ScoreLike,
        path: Path,
        into: str | None = None,
        mapping: MappingLike | None = None,
        languages: Sequence[str] | None = None,
    ) -> None:
        """What is not given is taken from the earlier run that wrote `path`."""
        workers().warm_up(2)
        definition = load(score)
        self.program = program = definition.program
        with _quietly():
            self.host = host = Host(path, program.about.id, into)

        earlier = _stored_options(host)
        self.keeps_mapping = mapping is None and "columns" in earlier
        if self.keeps_mapping:
            stored = json.dumps({"format": 1, "columns": earlier["columns"]}, ensure_ascii=False)
            mapping = parse_document(stored, f"The mapping stored in {path}")
        document, columns = read_mapping(mapping)
        languages = languages or earlier.get("languages")
        options = {"columns": document.data.get("columns"), "languages": languages}
        given = {key: value for key, value in options.items() if value}

        self.languages = match_languages(definition, host, languages)
        self.release = self.languages.release
        require_fit_for_use(self.release)
        require_media(self.release)
        self.reuse = read_reuse(document, columns, program, host)
        document.refuse_any(list(_mislabelled(document, program, self.reuse)))
        self.rows = embedded_rows(self.release, self.reuse, host)
        self.names = Names(program.about.id, host.taken_names)
        stored = json.dumps(given) if given else ""
        self.xlsx = written(host, self.rows, self.names, self.languages.by_host_name, stored)

        label = f"{path} with the score in it"
        with _quietly():
            form = XForm.parse(to_xform(self.xlsx, label)[0], label)
        require_host_kept(host, form)
        self.attachments = self._files_of(form)
        lists = {name: file for name, file in self.attachments.items() if name in form.data_files}
        self.form = replace(form, attachments=lists)

    def _files_of(self, form: XForm) -> Mapping[str, bytes]:
        """The score's, and those of the host's that lie beside it."""
        wanted = dict.fromkeys([*form.data_files, *_MEDIA.findall(form.xml)])
        own = {m.name: m.content for m in self.program.media.values() if m.name in wanted}
        theirs = [name for name in wanted if name not in own and name != "-"]
        return {**dict(beside(self.host.path, theirs)), **own}


def _mislabelled(document: Document, program: Program, reuse: Reuse) -> Iterator[Problem]:
    for name, entries in reuse.questions.items():
        try:
            if name in entries and len(entries[name].host_fields) == 1:
                _require_right_labels(program, name, entries[name])
        except InvalidValueError as error:
            yield document.problem(("columns", name), error.cause, error.fix)


def _require_right_labels(program: Program, name: str, entry: Entry) -> None:
    (source,) = entry.host_fields
    require_right_labels(
        program,
        program.questions[name],
        source.node,
        lambda code: str(value_of(entry, {source.name: code})),
        ticked=entry.ticked,
        is_formula=bool(entry.branches),
    )


@contextmanager
def _quietly() -> Iterator[None]:
    """openpyxl warns that it will drop what it does not know. Here it only reads."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")
        yield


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
