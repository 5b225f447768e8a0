"""The rows of an XLSForm, and the spreadsheet and XForm made from them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from typing import NamedTuple

from scoreform.formats.xlsx import Table, workbook
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words
from scoreform.logic.shown import NUMERIC_OUTPUTS
from scoreform.logic.terms import Step, Term
from scoreform.program.media import Media
from scoreform.system.errors import Problem, ScoreformError
from scoreform.targets.locales import writing_of
from scoreform.targets.xlsform.labels import PHRASES, LabelRenderer, escape, unescaped
from scoreform.targets.xlsform.xpath import xpath

Label = Callable[[LabelRenderer], str | None]
"""A text in whichever language it is asked for. Unless it is `Markup`, it gets escaped."""

LONGEST_CELL = 32_767
"""Excel's limit. openpyxl would cut a longer text without a word."""


class RowMedia(NamedTuple):
    image: Media | None = None
    audio: Mapping[str, Media] = {}
    """By language."""


@dataclass(frozen=True)
class SurveyRow:
    type: str
    name: str
    label: Label | None = None
    hint: Label | None = None
    required: bool = False
    relevant: Term = True
    constraint: str = ""
    constraint_message: Label | None = None
    required_message: Label | None = None
    trigger: str = ""
    choice_filter: str = ""
    calculation: str = ""
    default: str = ""
    appearance: str = ""
    explanation: str = ""
    save_to: str = ""
    choices: Mapping[str, Label] = field(default_factory=dict)
    """Of a `select_one <list>`."""
    media: RowMedia = field(default_factory=RowMedia)
    choice_media: Mapping[str, RowMedia] = field(default_factory=dict)


def group(
    name: str, rows: Iterable[SurveyRow], label: Label | None, relevant: Term = True
) -> list[SurveyRow]:
    """Rows that share one screen."""
    start = SurveyRow("begin_group", name, label, relevant=relevant, appearance="field-list")
    return [start, *rows, SurveyRow("end_group", "")]


def note(name: str, label: Label, relevant: Term = True, hint: Label | None = None) -> SurveyRow:
    return SurveyRow("note", name, label, hint, relevant=relevant)


def phrase(key: str) -> Label:
    return lambda renderer: renderer.say(key)


def calculations(steps: Iterable[Step]) -> Iterator[SurveyRow]:
    for step in steps:
        kind = "decimal" if step.name in NUMERIC_OUTPUTS else "calculate"
        yield SurveyRow(kind, step.name, calculation=xpath(step.term), explanation=step.about)


class Entity(NamedTuple):
    """The row of the `entities` sheet. All but the list's name are expressions."""

    list_name: str
    label: str
    create_if: str = ""
    entity_id: str = ""
    update_if: str = ""


@dataclass(frozen=True)
class Form:
    form_id: str
    xlsx: bytes
    xml: str
    """What pyxform, and so ODK Central, makes of `xlsx`."""
    attachments: tuple[Media, ...] = ()
    entity_list: str = ""
    """The name of the list on the server that it writes to, if any."""


def make_form(
    rows: Sequence[SurveyRow],
    localisations: Sequence[LocalisedScore],
    entity: Entity | None,
    /,
    **settings: str,
) -> Form:
    renderers = {e.form_language: LabelRenderer(e, Words(e)) for e in localisations}
    settings["default_language"] = next(iter(renderers))
    sheets = {**tables_of(rows, renderers), "settings": _table([settings])}
    if entity:
        sheets["entities"] = _table([entity._asdict()])
    xlsx = workbook(sheets)
    xml, warnings = to_xform(xlsx, f"The form '{settings['form_id']}'")
    if _are_known_languages(localisations):
        warnings = [warning for warning in warnings if "machine-readable codes" not in warning]
    if warnings:
        raise ScoreformError(*(Problem(f"pyxform warns: {warning}") for warning in warnings))
    media = localisations[0].program.media.values()
    attachments = tuple(m for m in media if f"/{m.name}" in xml)
    return Form(settings["form_id"], xlsx, xml, attachments, entity.list_name if entity else "")


def _are_known_languages(localisations: Sequence[LocalisedScore]) -> bool:
    """pyxform warns of every code with a region, such as pt-BR. So it is asked about pt."""
    from pyxform.validators.pyxform.iana_subtags.validation import get_languages_with_bad_tags

    names = [f"{e.language_name} ({e.language.partition('-')[0]})" for e in localisations]
    return not get_languages_with_bad_tags(names)


def tables_of(
    rows: Sequence[SurveyRow], renderers: Mapping[str, LabelRenderer]
) -> dict[str, Table]:
    return {
        "survey": _table(_survey_cells(row, renderers) for row in rows),
        "choices": _table(_choices_cells(rows, renderers)),
    }


def to_xform(xlsx: bytes, file: object) -> tuple[str, list[str]]:
    """The XForm and pyxform's warnings."""
    from pyxform.errors import PyXFormError
    from pyxform.xls2xform import convert

    try:
        converted = convert(BytesIO(xlsx), validate=False, pretty_print=False, file_type=".xlsx")
    except PyXFormError as error:
        cause = f"pyxform cannot convert it: {error}"
        raise ScoreformError(Problem(cause, "Correct what it names.", str(file))) from error
    return converted.xform, converted.warnings


def _translated(
    column: str, label: Label | None, renderers: Mapping[str, LabelRenderer]
) -> dict[str, str]:
    texts = {language: label and label(renderer) for language, renderer in renderers.items()}
    finished = unescaped if column.endswith("_message") else str
    return {
        f"{column}::{language}": finished(_directed(escape(text or ""), renderers[language]))
        for language, text in texts.items()
    }


def _directed(text: str, renderer: LabelRenderer) -> str:
    """A line takes the direction of its first letter, which may be Latin. So a mark comes first."""
    if not (text and writing_of(renderer.localised.language).right_to_left):
        return text
    # Web Forms lays every line out from the left, which would move a last full stop.
    text = re.sub(r"(?m)(?<=[.!)])$", "\u200f", text)
    return re.sub(r"(?m)^(### |\*\*)?(?=.)", lambda start: f"{start[0]}\u200f", text)


def _media_cells(media: RowMedia, renderers: Mapping[str, LabelRenderer]) -> dict[str, str]:
    cells = {}
    for language, renderer in renderers.items():
        audio = media.audio.get(renderer.localised.language)
        cells[f"image::{language}"] = media.image.name if media.image else ""
        cells[f"audio::{language}"] = audio.name if audio else ""
    return cells


def _survey_cells(row: SurveyRow, renderers: Mapping[str, LabelRenderer]) -> dict[str, str]:
    return {
        "type": row.type,
        "name": row.name,
        **_translated("label", row.label, renderers),
        **_translated("hint", row.hint, renderers),
        "required": "yes" if row.required else "",
        "relevant": "" if row.relevant is True else xpath(row.relevant),
        "calculation": row.calculation,
        "explanation": row.explanation,
        "constraint": row.constraint,
        **_translated("constraint_message", row.constraint_message, renderers),
        **_translated("required_message", row.required_message, renderers),
        "default": row.default,
        "trigger": row.trigger,
        "choice_filter": row.choice_filter,
        "appearance": row.appearance,
        "save_to": row.save_to,
        **_media_cells(row.media, renderers),
    }


def _choices_cells(
    rows: Iterable[SurveyRow], renderers: Mapping[str, LabelRenderer]
) -> Iterator[dict[str, str]]:
    """After the survey's cells, since writing those gathers the phrases."""
    for list_name, row in {row.type.split()[-1]: row for row in rows if row.choices}.items():
        for name, label in row.choices.items():
            yield {
                "list_name": list_name,
                "name": name,
                **_translated("label", label, renderers),
                **_media_cells(row.choice_media.get(name, RowMedia()), renderers),
            }
    for name in {name: None for renderer in renderers.values() for name in renderer.phrases}:
        yield {
            "list_name": PHRASES,
            "name": name,
            **{f"label::{language}": name for language in renderers},
            **{each.phrase_column: each.phrases.get(name, "") for each in renderers.values()},
        }


def _table(records: Iterable[Mapping[str, str]]) -> Table:
    listed = list(records)
    for record in listed:
        if max(map(len, record.values())) > LONGEST_CELL:
            cause = f"The row '{record['name']}' of the form is too long for a spreadsheet cell."
            raise ScoreformError(Problem(cause, "Use fewer or shorter conditions and names."))
    # A column stays in every language or in none, or pyxform warns.
    filled = {c.partition("::")[0] for record in listed for c, text in record.items() if text}
    every = {column: None for record in listed for column in record}
    columns = [column for column in every if column.partition("::")[0] in filled]
    return [columns, *([record.get(column, "") for column in columns] for record in listed)]
