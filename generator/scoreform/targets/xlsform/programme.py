"""The fields that are recorded and not scored: who, where and when."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from io import StringIO

from scoreform.expressions.types import NO
from scoreform.program import fields
from scoreform.program.about import RecordField
from scoreform.program.answers import VISIT_DATE
from scoreform.program.media import Media
from scoreform.program.program import Program
from scoreform.targets.xlsform.labels import LabelRenderer
from scoreform.targets.xlsform.questions import SIDE_BY_SIDE, YES_NO, yes_no
from scoreform.targets.xlsform.rows import Label, SurveyRow, phrase

MOST_DAYS_AGO = 180
"""Less than a year, so that a slip in the year is refused."""

_OPENED_ON = "record__opened_on"
_ENTRY_TYPES = {"text": "text", "number": "decimal", "date": "date", "yes_no": "select_one yes_no"}
SEARCHED = "minimal autocomplete"


def metadata_rows(program: Program) -> Iterator[SurveyRow]:
    """What the phone fills in. A definition may have its own `start` or `end`."""
    yield SurveyRow("start", "record__start")
    yield SurveyRow("end", "record__end")
    yield SurveyRow("today", _OPENED_ON)
    yield SurveyRow("username", "record__username")
    if program.records_position:
        yield SurveyRow("start-geopoint", "record__position")


def programme_rows(program: Program) -> dict[str, list[SurveyRow]]:
    """Each field's rows. An entry of `record` takes the place of one of the same name."""
    practice = yes_no(fields.PRACTICE, phrase("form.practice"), phrase("form.practice_hint"))
    own = (
        SurveyRow("text", fields.CLIENT_ID, phrase("form.client_id"), phrase("form.no_name"), True),
        SurveyRow("text", fields.SITE, phrase("form.site")),
        _visit_date(),
        replace(practice, default=NO),
    )
    rows = {row.name: [row] for row in own}
    rows |= {name: _entry_rows(name, entry) for name, entry in program.record.items()}
    rows[fields.SITE] = [_remembered(row) for row in rows[fields.SITE]]
    return rows


def _visit_date() -> SurveyRow:
    return SurveyRow(
        "date",
        VISIT_DATE,
        phrase("form.visit_date"),
        required=True,
        default="today()",
        # Counted from the record's first day, so that it can still be corrected a year later.
        constraint=f". <= today() and not(${{{_OPENED_ON}}} - . > {MOST_DAYS_AGO})",
        constraint_message=lambda r: r.say("form.date_limits", days=str(MOST_DAYS_AGO)),
    )


def _remembered(row: SurveyRow) -> SurveyRow:
    return row if row.type == "barcode" else replace(row, default=f"${{last-saved#{row.name}}}")


def _entry_rows(name: str, entry: RecordField) -> list[SurveyRow]:
    def own(renderer: LabelRenderer) -> RecordField:
        return renderer.localised.program.record[name]

    def choice_label(choice: str, renderer: LabelRenderer) -> str:
        return own(renderer).choices[choice]

    kind = _ENTRY_TYPES[entry.type]
    row = SurveyRow(kind, name, lambda r: own(r).ask, lambda r: own(r).hint, not entry.optional)
    if entry.choices_file:
        return _from_file(row, entry.choices_file)
    if entry.choices:
        choices: dict[str, Label] = {c: partial(choice_label, c) for c in entry.choices}
        row = replace(row, type=f"select_one choices__{name}", choices=choices)
    elif entry.type == "yes_no":
        row = replace(row, choices=YES_NO, appearance=SIDE_BY_SIDE)
    if entry.pattern:
        row = replace(
            row,
            constraint=f"regex(., '^{entry.pattern}$')",
            constraint_message=lambda r: r.say("form.pattern", example=entry.example or ""),
        )
    if not entry.barcode:
        return [row]
    # Collect's barcode question has no keyboard, so a scan fills in the text under it.
    scan = SurveyRow("barcode", f"scan__{name}", lambda r: r.say("form.scan", name=own(r).ask))
    scanned = f"${{{scan.name}}}"
    return [scan, replace(row, trigger=scanned, calculation=scanned)]


def _from_file(row: SurveyRow, file: Media) -> list[SurveyRow]:
    row = replace(row, type=f"select_one_from_file {file.name}", appearance=SEARCHED)
    listed = csv.DictReader(StringIO(file.content.decode()))
    districts = {each["district"]: each["district_code"] for each in listed if "district" in each}
    if not districts:
        return [row]
    district = SurveyRow(
        f"select_one districts__{row.name}",
        f"district__{row.name}",
        phrase("form.district"),
        appearance=SEARCHED,
        choices={code: partial(_as_it_is, label) for label, code in sorted(districts.items())},
    )
    chosen = f"${{{district.name}}}"
    return [district, replace(row, choice_filter=f"{chosen} = '' or district_code = {chosen}")]


def _as_it_is(text: str, _: LabelRenderer) -> str:
    return text
