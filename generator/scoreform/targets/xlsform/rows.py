"""The rows of an XLSForm, and the spreadsheet and XForm made from them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO

from scoreform.formats.xlsx import Table, workbook
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words
from scoreform.logic.terms import Term
from scoreform.system.errors import Problem, ScoreformError
from scoreform.targets.xlsform.labels import LabelRenderer, escape
from scoreform.targets.xlsform.xpath import xpath

Label = Callable[[LabelRenderer], str | None]
"""A text in whichever language it is asked for. Unless it is `Markup`, it gets escaped."""

LONGEST_CELL = 32_767
"""Excel's limit. openpyxl would cut a longer text without a word."""


@dataclass(frozen=True)
class SurveyRow:
    type: str
    name: str
    label: Label | None = None
    hint: Label | None = None
    required: bool = False
    relevant: Term = True
    constraint: Term = True
    constraint_message: Label | None = None
    calculation: str = ""
    default: str = ""
    appearance: str = ""
    explanation: str = ""
    choices: Mapping[str, Label] = field(default_factory=dict)
    """Of a `select_one <list>`."""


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


@dataclass(frozen=True)
class Form:
    form_id: str
    xlsx: bytes
    xml: str
    """What pyxform, and so ODK Central, makes of `xlsx`."""


def make_form(
    rows: Sequence[SurveyRow], localisations: Sequence[LocalisedScore], **settings: str
) -> Form:
    renderers = {
        f"{e.language_name} ({e.language})": LabelRenderer(e, Words(e)) for e in localisations
    }
    settings["default_language"] = next(iter(renderers))
    sheets = {
        "survey": _table(_survey_cells(row, renderers) for row in rows),
        "choices": _table(_choices_cells(rows, renderers)),
        "settings": _table([settings]),
    }
    xlsx = workbook(sheets)
    xml, warnings = to_xform(xlsx, f"The form '{settings['form_id']}'")
    if warnings:
        raise ScoreformError(*(Problem(f"pyxform warns: {warning}") for warning in warnings))
    return Form(settings["form_id"], xlsx, xml)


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
    return {f"{column}::{language}": escape(text or "") for language, text in texts.items()}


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
        "constraint": "" if row.constraint is True else xpath(row.constraint, row.name),
        **_translated("constraint_message", row.constraint_message, renderers),
        "default": row.default,
        "appearance": row.appearance,
    }


def _choices_cells(
    rows: Iterable[SurveyRow], renderers: Mapping[str, LabelRenderer]
) -> Iterator[dict[str, str]]:
    lists = {row.type.removeprefix("select_one "): row.choices for row in rows if row.choices}
    for list_name, choices in lists.items():
        for name, label in choices.items():
            yield {"list_name": list_name, "name": name, **_translated("label", label, renderers)}


def _table(records: Iterable[Mapping[str, str]]) -> Table:
    listed = list(records)
    for record in listed:
        if max(map(len, record.values())) > LONGEST_CELL:
            cause = f"The row '{record['name']}' of the form is too long for a spreadsheet cell."
            raise ScoreformError(Problem(cause, "Use fewer or shorter conditions and names."))
    columns = [column for column in listed[0] if any(record[column] for record in listed)]
    return [columns, *([record[column] for column in columns] for record in listed)]
