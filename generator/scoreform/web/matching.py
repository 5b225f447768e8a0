"""From the uploaded files and the user's choices to ordinary mapping files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import polars as pl

from scoreform.accuracy.linking import FOLLOW_UP_DATE
from scoreform.accuracy.wording import counted
from scoreform.adapting.people import Patients
from scoreform.definition.document import Document, to_yaml
from scoreform.expressions.nodes import RESULT
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables import cells
from scoreform.tables.entries import absent_follow_ups, absent_questions
from scoreform.tables.outputs import Coverage, decisions_of
from scoreform.web.chosen import AS_WRITTEN
from scoreform.web.controls import Control, Controls, Entry, Row
from scoreform.web.explaining import ABSENT, AS_GIVEN, Explainer
from scoreform.web.uploaded import Contents, UploadedTable

REGISTER, LAB = "register", "lab"
_ENCODINGS = {
    "cp1252": "Windows: English, French, Portuguese, Spanish, Swahili",
    "cp1256": "Windows: Arabic",
    "cp1258": "Windows: Vietnamese",
    "cp1251": "Windows: Cyrillic",
    "cp1250": "Windows: Central European",
    "cp874": "Windows: Thai",
    "gb18030": "Chinese",
    "mac_roman": "An old Mac",
    "cp850": "MS-DOS",
    "utf-16": "Unicode text (UTF-16)",
}
_DATE_ORDERS = {"": "Choose", "day_first": "3 April", "month_first": "4 March"}
_OWN_CHOICE = "(export)"
_OPENING = "# Says how a table gives the answers of a score. Pass it with {option}.\n"


@dataclass(frozen=True)
class Matching:
    """What the user has given and chosen. It holds patients' rows, so it is never saved."""

    tables: Mapping[str, UploadedTable] = field(default_factory=dict)
    """The `REGISTER` and the `LAB` file."""
    chosen: Mapping[str, str] = field(default_factory=dict)

    def with_table(self, role: str, table: UploadedTable | None) -> Self:
        """What was chosen for another file does not pass to this one."""
        tables = {name: t for name, t in {**self.tables, role: table}.items() if t}
        kept = {n: v for n, v in self.chosen.items() if not n.startswith((f"{role}-", "zeros-"))}
        return replace(self, tables=tables, chosen=kept)


class MatchedFile:
    """One file's controls, and the mapping that they come to."""

    def __init__(self, role: str, table: UploadedTable, chosen: Mapping[str, str]) -> None:
        self.role, self.table, self.name = role, table, table.source.path.name
        self.reading: list[Row] = []
        """The encoding and the sheet."""
        self.rows: list[Row] = []
        self.monthly: list[Row] = []
        """Only the monthly counts wait for these."""
        self.named: dict[str, Row] = {}
        self.top: dict[str, str] = {}
        self.contents: Contents | None = None
        self.problems: tuple[Problem, ...] = ()
        self.controls = controls = Controls(chosen, (role,))
        if table.needs_encoding:
            was = table.mapping.encoding or ""
            options = {was: was, **_ENCODINGS}
            options = {"": "Choose: this file is not UTF-8"} | {
                n: t for n, t in options.items() if n
            }
            self._ask(
                controls.select("(encoding)", "How its letters are stored", options, was),
                "encoding",
            )
        if len(table.sheets) > 1:
            found = table.read("", self.top.get("encoding", ""))
            is_export = isinstance(found, Contents) and found.register.is_export
            own = {_OWN_CHOICE: "The one that holds the score"} if is_export else {}
            options = {"": "Choose a sheet", **own, **{name: name for name in table.sheets}}
            was = table.mapping.sheet or "".join(own)
            self._ask(controls.select("(sheet)", "Sheet", options, was), "sheet")
        if not any(row.is_open for row in self.reading):
            found = table.read(self.top.get("sheet", ""), self.top.get("encoding", ""))
            if isinstance(found, ScoreformError):
                self.problems = found.problems
            else:
                self.contents, self.controls = found, controls.within(*found.headings)

    def _ask(self, control: Control, key: str) -> None:
        self.reading.append(Row(control))
        if control.value not in ("", _OWN_CHOICE):
            self.top[key] = control.value

    def add(self, name: str, row: Row, is_monthly: bool = False) -> None:
        self.named[name] = row
        (self.monthly if is_monthly else self.rows).append(row)

    def has(self, name: str) -> bool:
        return name in self.named and self.named[name].column.value not in ("", ABSENT)

    def values(self, name: str) -> pl.DataFrame | None:
        """Of the column that is matched to this name, unless a formula makes it."""
        if not (self.contents and self.has(name)) or self.named[name].is_open:
            return None
        heading = self.named[name].entries.get(name, {"from": name}).get("from", "")
        return self.contents.values(heading) if self.contents.register.has(heading) else None

    def ask_date_order(self, name: str) -> None:
        was, values = self.table.mapping.dates or "", self.values(name)
        text = pl.col("text")
        is_doubtful = cells.date(text).unreadable & ~cells.date(text, "day_first").unreadable
        is_needed = values is not None and values.select(is_doubtful.any()).item()
        if was or is_needed:
            label, default = "In its dates, 03/04 is", "" if is_needed else was
            control = self.controls.select("(dates)", label, _DATE_ORDERS, default)
            if order := self.named[name].add(control).value:
                self.top["dates"] = order

    @property
    def open(self) -> int:
        return sum(row.is_open for row in (*self.reading, *self.rows))

    @property
    def is_ready(self) -> bool:
        return bool(self.contents) and not self.open

    @property
    def mapping(self) -> Document:
        """Entries that the page has no row for are kept, in their order."""
        earlier, columns = self.table.entries, dict[str, Entry]()
        own = {name + AS_WRITTEN for name in self.named}
        units = (fields.unit_field(n) for n, r in self.named.items() if r.column.value != AS_GIVEN)
        own |= set(units)
        for name in dict.fromkeys([*earlier, *self.named]):
            if row := self.named.get(name):
                columns |= {} if row.is_open else row.entries
            elif name not in own:
                columns[name] = earlier[name]
        data: dict[str, Any] = {"format": "1", **self.top, "columns": columns}
        return Document(data, "The mapping file")

    @property
    def text(self) -> str | None:
        """The mapping file. None if the table needs none."""
        data = {key: value for key, value in self.mapping.data.items() if value}
        opening = _OPENING.format(option="--lab-map" if self.role == LAB else "--map")
        return opening + to_yaml(data) if len(data) > 1 else None


class Matched:
    """A `Matching` for the score as it now stands, since a new threshold may split a band."""

    def __init__(self, matching: Matching, programs: Sequence[Program]) -> None:
        """`programs` are the score as it was and as it is now."""
        self.chosen, self._programs = matching.chosen, programs
        self.files = {
            role: MatchedFile(role, matching.tables[role], self.chosen)
            for role in (REGISTER, LAB)
            if role in matching.tables
        }
        self.register, self.lab = self.files.get(REGISTER), self.files.get(LAB)
        decisions = decisions_of(programs[-1])
        titles = {
            d.name: "The score's own result" if d.name == RESULT else d.label or d.name
            for d in decisions
        }
        self.which = Controls(self.chosen, ("which",)).select(
            "", "Check", titles, decisions[0].name
        )
        self.decision = programs[-1].decisions[self.which.value or decisions[0].name]
        self.classification = self.decision.classification
        for file in self.files.values():
            if file.contents:
                explainer = Explainer(file.contents, file.table.entries, file.controls, programs)
                try:
                    self._explain(file, file.contents, explainer)
                except ScoreformError as error:
                    file.contents, file.problems, file.rows = None, error.problems, []
        self._ask_about_zeros()

    def _explain(self, file: MatchedFile, contents: Contents, ask: Explainer) -> None:
        is_lab, label = file.role == LAB, "Outcome, such as the lab result"
        person = ask.text(fields.CLIENT_ID, "The person's ID", is_needed=bool(self.lab))
        file.add(fields.CLIENT_ID, person, is_monthly=not self.lab)
        is_source = is_lab or not self.lab
        outcome = ask.outcome(label, is_needed=is_source, may_lack=not is_lab)
        file.add(fields.LAB_RESULT, outcome, is_monthly=not is_source)
        if _has_odd_practice(contents) or fields.PRACTICE in file.table.entries:
            file.add(fields.PRACTICE, ask.practice())
        # With a lab file, the site and the dates decide which visit a result belongs to.
        date, event = (FOLLOW_UP_DATE, "test") if is_lab else (VISIT_DATE, "visit")
        file.add(date, ask.text(date, f"Date of the {event}", False), not self.lab)
        file.ask_date_order(date)
        site = ask.lab_site(self._sites()) if is_lab else ask.text(fields.SITE, "Site", False)
        file.add(fields.SITE, site, not self.lab)
        started = ask.yes_no(fields.TREATMENT_STARTED, "Started treatment")
        file.add(fields.TREATMENT_STARTED, started, is_monthly=True)
        if is_lab:
            return
        program, register = self._programs[-1], contents.register
        lacking = Coverage(program, program.questions).lacking[self.decision.name]
        rare, absent = absent_follow_ups(program, register), absent_questions(program, register)
        for name, question in program.questions.items():
            row = ask.question(question, is_needed=name in lacking and name not in rare)
            file.add(name, row, is_monthly=name in absent and name not in lacking)

    def _sites(self) -> list[str]:
        found = self.register.values(fields.SITE) if self.register else None
        return [] if found is None else list(filter(None, found["text"]))

    def _ask_about_zeros(self) -> None:
        """A spreadsheet turns 007 into 7. Only the user knows whether they are one person."""
        files, name = list(self.files.values()), fields.CLIENT_ID
        ids = [found for file in files if (found := file.values(name)) is not None]
        if len(ids) < 2:
            return
        gained, is_safe = _without_zeros(*ids)
        was = any(file.table.entries.get(name, {}).get("leading_zeros") for file in files)
        if not (gained or was):
            return
        options = {
            "": "Choose",
            "same": "Link them: 007 and 7 are one person",
            "apart": "Do not link them",
        }
        label = f"{counted(gained, 'ID')} of the lab file would match but for zeros at the start"
        note = ""
        if not is_safe:
            del options["same"], options[""]
            note = (
                "One file has IDs that differ only in such zeros, so linking could join two people."
            )
        default = "apart" if not is_safe else "same" * bool(was)
        control = Controls(self.chosen, ("zeros",)).select(str(is_safe), label, options, default)
        row = Row(replace(control, note=note))
        if control.value == "same":
            row.assumptions.append(
                f"{counted(gained, 'ID is', 'IDs are')} linked without leading zeros."
            )
            for file in files:
                entries = file.named[name].entries
                entries[name] = {"from": name, **entries.get(name, {}), "leading_zeros": "ignore"}
        files[-1].rows.insert(1, row)

    @property
    def rows(self) -> Iterator[Row]:
        for file in self.files.values():
            yield from (*file.reading, *file.rows, *file.monthly)

    @property
    def next_open(self) -> Row | None:
        rows = (row for file in self.files.values() for row in (*file.reading, *file.rows))
        return next((row for row in rows if row.is_open), None)

    @property
    def assumptions(self) -> list[str]:
        return [said for f in self.files.values() for row in f.rows for said in row.assumptions]

    @property
    def is_ready(self) -> bool:
        return bool(self.register) and all(file.is_ready for file in self.files.values())

    @property
    def has_outcomes(self) -> bool:
        source = self.lab or self.register
        return bool(source and source.has(fields.LAB_RESULT))

    @property
    def is_for_pack(self) -> bool:
        """The pack reviews the score's own result, whose columns a classification may not need."""
        return not self.classification or RESULT not in self._programs[-1].decisions

    @cached_property
    def patients(self) -> Patients | None:
        """None until everything is matched."""
        if not (self.register and self.is_ready):
            return None
        lab = self.lab
        return Patients(
            self.register.table.source,
            self.register.mapping,
            fields.LAB_RESULT if self.has_outcomes else None,
            lab.table.source if lab else None,
            lab_mapping=lab.mapping if lab else None,
        )

    @property
    def key(self) -> tuple[object, ...]:
        """It changes whenever the rows would be read differently."""
        return tuple((file.table, repr(file.mapping)) for file in self.files.values())


def _has_odd_practice(contents: Contents) -> bool:
    if not contents.register.has(fields.PRACTICE):
        return False
    return not set(contents.values(fields.PRACTICE)["text"]) <= {"", *cells.YES_NO_WORDS}


def _without_zeros(register: pl.DataFrame, lab: pl.DataFrame) -> tuple[int, bool]:
    """How many more lab IDs would match, and whether different IDs in a file stay different."""
    register, lab = (
        ids.filter(pl.col("text") != "").with_columns(
            bare=cells.without_leading_zeros(pl.col("text"))
        )
        for ids in (register, lab)
    )
    gained = lab.join(register, on="text", how="anti").join(register, on="bare", how="semi")
    return len(gained), all(ids["bare"].is_unique().all() for ids in (register, lab))
