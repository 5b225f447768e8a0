"""`translations`: how far each language has come, after any changes that are asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import NoReturn

from openpyxl.cell.cell import ERROR_CODES

from scoreform.definition.document import to_yaml
from scoreform.definition.library import ScoreLike, load
from scoreform.definition.loading import Definition
from scoreform.definition.scalars import single_value
from scoreform.i18n.po import Message, read_po
from scoreform.i18n.sign_offs import read_sign_offs
from scoreform.i18n.store import TranslationStore, in_package, language_code
from scoreform.i18n.texts import checked
from scoreform.i18n.translation import Translation
from scoreform.program.nodes import PLACEHOLDER
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError
from scoreform.system.files import Output, editing
from scoreform.translating.sheet import TranslationRow, TranslationSheet, exported, read_sheet
from scoreform.translating.updating import updated, with_translations


@dataclass(frozen=True)
class LanguageStatus:
    language: str
    texts: int
    translated: int
    reviewed: int
    """Texts that a sign-off covers as they now stand."""
    reviewers: tuple[str, ...]
    problems: tuple[Problem, ...]
    """Each of them stops a build."""


@dataclass(frozen=True)
class TranslationStatus:
    languages: tuple[LanguageStatus, ...]
    written: tuple[Path, ...]


def translations(
    score: ScoreLike,
    languages: Sequence[str] | None = None,
    *,
    update: bool = False,
    export_to: Path | str | None = None,
    import_from: Path | str | None = None,
    reviewed_by: str | None = None,
) -> TranslationStatus:
    """Without `languages`, those that the definition lists, or else all that have a file.

    With `import_from`, a sign-off covers the spreadsheet's rows; without it, every text.
    """
    definition = load(score)
    sheet = read_sheet(Path(import_from)) if import_from else None
    chosen = _chosen(definition, languages, sheet)
    needs_one = export_to or reviewed_by is not None
    if (needs_one and len(chosen) != 1) or (update and not chosen):
        _refuse("Which language is meant?", "Give one that needs translating, as in --lang fr.")
    workbook = _workbook(Path(export_to), import_from) if export_to else None
    written: list[Path] = []
    if sheet or update or reviewed_by is not None:
        written += _edit(definition, [t.language for t in chosen], sheet, update, reviewed_by)
    as_saved = [Translation(definition, translation.language) for translation in chosen]
    if workbook:
        workbook.write(exported(as_saved[0]))
        written.append(workbook.path)
    return TranslationStatus(tuple(map(_status, as_saved)), tuple(written))


def _edit(
    definition: Definition,
    languages: Sequence[str],
    sheet: TranslationSheet | None,
    update: bool,
    signed_by: str | None,
) -> list[Path]:
    """Write the changes. The files are read again under a lock, so another run's edits are kept."""
    files: dict[Path, str] = {}
    # The folder of translations may not exist yet, and a refusal must not leave it behind.
    with editing(TranslationStore.of(definition).folders[0].parent) as save:
        for language in languages:
            translation = Translation(definition, language)
            if sheet:
                translation = _imported(translation, sheet, is_signed=signed_by is not None)
            if sheet or update:
                files.update(_po_files(translation))
            if signed_by is not None:
                files |= _sign_off_file(translation, signed_by, sheet)
        for path in files:
            _require_outside_package(path)
        for path, content in files.items():
            save(path, content)
    return list(files)


def _chosen(
    definition: Definition, languages: Sequence[str] | None, sheet: TranslationSheet | None
) -> list[Translation]:
    score = definition.score
    wanted = languages or ([sheet.language] if sheet else score.languages)
    listed = wanted or [score.language, *TranslationStore.of(definition).languages()]
    codes = list(dict.fromkeys(map(language_code, listed)))
    if sheet and (sheet.score, [sheet.language]) != (score.id, codes):
        cause = f"This translates {sheet.score} into '{sheet.language}'."
        _refuse(cause, "Give that score and that language, or another file.", sheet.path)
    every = (Translation(definition, code) for code in codes)
    return [translation for translation in every if translation.renderings]


def _imported(translation: Translation, sheet: TranslationSheet, is_signed: bool) -> Translation:
    """Rows that were left as exported are skipped, so an old sheet undoes no later work."""
    by_place = {rendering.text.place: rendering for rendering in translation.renderings}
    new: dict[bool, list[Message]] = {False: [], True: []}
    problems, seen = [], set()
    for row in (row for row in sheet.rows if row.translation):
        now = by_place.get(row.place)
        is_current = now is not None and now.text.source == row.source
        if now and not now.problem and row.digest in (row.check, now.digest):
            continue
        try:
            _check_row(row, (row.place, row.source) in seen)
            text = checked(now.text, row.translation) if now and is_current else row.translation
            _check_names(row)
        except InvalidValueError as error:
            problems.append(Problem(error.cause, error.fix, sheet.path, None, f"row {row.number}"))
            continue
        seen.add((row.place, row.source))
        new[bool(now and now.text.is_fixed)].append(Message(row.place, row.source, text))
    if problems:
        raise ScoreformError(*problems)
    is_review = is_signed and any(row.translation for row in sheet.rows)
    if translation.problems and not (seen or is_review):
        cause = f"It has no new translation. Texts that need work: {len(translation.problems)}."
        _refuse(cause, "Fill in the column Translation, and save the file.", sheet.path)
    own = translation.own_files
    unsaved = {own[k]: with_translations(translation.file(own[k]), new[k]) for k in own}
    return replace(translation, unsaved=unsaved)


def _check_row(row: TranslationRow, is_repeated: bool) -> None:
    if not (row.place and row.source):
        raise InvalidValueError(
            "Its Place or its Text is empty.", "Restore them, or remove the row."
        )
    if is_repeated:
        raise InvalidValueError("A row above translates the same text.", "Keep one.")
    if single_value(row.translation) in ERROR_CODES:
        fix = "Excel took it for a formula. Type it again, starting with an apostrophe."
        raise InvalidValueError(f"The translation is {row.translation}.", fix)


def _check_names(row: TranslationRow) -> None:
    """A dose whose name was translated or left out would never be shown."""
    if lost := {*PLACEHOLDER.findall(row.source)} - {*PLACEHOLDER.findall(row.translation)}:
        cause = f"The translation lacks {{{min(lost)}}}."
        raise InvalidValueError(cause, "Keep each name in braces as it is.")


def _po_files(translation: Translation) -> Iterator[tuple[Path, str]]:
    """The path and the new text of each PO file that an update changes."""
    for is_fixed, path in translation.own_files.items():
        renderings = [r for r in translation.renderings if r.text.is_fixed == is_fixed]
        file = updated(translation.file(path), renderings)
        if renderings and file.messages != read_po(path, translation.language).messages:
            yield path, file.text()


def _sign_off_file(
    translation: Translation, by: str, sheet: TranslationSheet | None
) -> dict[Path, str]:
    if sheet:
        covered = {row.digest for row in sheet.rows if row.translation}
    else:
        translation.localised()  # Only a complete translation can have been read as a whole.
        covered = {rendering.digest for rendering in translation.renderings}
    try:
        by = single_value(by)
    except InvalidValueError as error:
        _refuse(f"The reviewer's name: {error.cause}", "Give the name of who read it.")
    path = translation.store.sign_off_files(translation.language)[0]
    score, today = translation.definition.score, date.today().isoformat()
    sign_off = {"by": by, "on": today, "score": score.id, "covers": sorted(covered)}
    earlier = [old.data() for old in read_sign_offs(path) if old.data() != sign_off]
    return {path: to_yaml({"format": "1", "reviews": [*earlier, sign_off]})}


def _workbook(path: Path, import_from: Path | str | None) -> Output:
    if path.suffix.lower() != ".xlsx":
        _refuse("The spreadsheet is an Excel workbook.", "Give a name that ends in .xlsx.", path)
    _require_outside_package(path)
    return Output(path, "translations", inputs=[import_from])


def _require_outside_package(path: Path) -> None:
    if in_package(path):
        _refuse("This is inside scoreform itself.", "Run the command in a folder of yours.", path)


def _status(translation: Translation) -> LanguageStatus:
    sound = [rendering.digest for rendering in translation.renderings if not rendering.problem]
    signers = [translation.signers[each] for each in sound if each in translation.signers]
    return LanguageStatus(
        language=translation.language,
        texts=len(translation.renderings),
        translated=len(sound),
        reviewed=len(signers),
        reviewers=tuple(dict.fromkeys(signers)),
        problems=translation.problems,
    )


def _refuse(cause: str, fix: str, file: Path | None = None) -> NoReturn:
    raise ScoreformError(Problem(cause, fix, file))
