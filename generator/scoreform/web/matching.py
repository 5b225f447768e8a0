"""An uploaded register, and which of its columns and codes give each answer. All in memory."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import starmap
from typing import Any

from scoreform.accuracy.outcomes import SPELLINGS, RowStatus
from scoreform.adapting.people import Patients
from scoreform.definition.document import Document
from scoreform.definition.loading import Definition
from scoreform.expressions.nodes import RESULT
from scoreform.program import fields
from scoreform.program.nodes import Choice, Measurement, Question
from scoreform.program.units import unit_code
from scoreform.tables.columns import Register
from scoreform.tables.drafting import codes_to_explain
from scoreform.tables.entries import absent_follow_ups, spellings
from scoreform.tables.scoring import absent_questions
from scoreform.tables.source import TableSource

NOT_RECORDED = "never"
_UNKNOWN = "unknown"
_OUTCOMES = {
    RowStatus.POSITIVE.value: "Positive",
    RowStatus.NEGATIVE.value: "Negative",
    RowStatus.INDETERMINATE.value: "Indeterminate",
    "not_done": "No outcome",
}


@dataclass(frozen=True)
class Select:
    name: str
    label: str
    options: Mapping[str, str]
    chosen: str
    is_open: bool = False
    """Nothing can be worked out until it is chosen."""


@dataclass(frozen=True)
class Match:
    column: Select
    details: list[Select] = field(default_factory=list)
    """Its unit, or the meaning of each code."""
    recipes: Mapping[str, Any] = field(default_factory=dict)
    """Its entries of a mapping file."""

    @property
    def is_open(self) -> bool:
        return any(select.is_open for select in (self.column, *self.details))


class UploadedTable:
    def __init__(
        self,
        definition: Definition,
        data: TableSource,
        lab: TableSource | None,
        mapping: Document | None,
    ) -> None:
        program = definition.program
        self.program, self.data, self.lab = program, data, lab
        self.mapping = mapping or Document({"format": "1"}, "")
        self.register = Register(data, mapping, [*program.questions, fields.LAB_RESULT], definition)
        self.outcomes = (
            Register(lab, None, [fields.CLIENT_ID, fields.LAB_RESULT], definition)
            if lab
            else self.register
        )
        self.absent = absent_questions(program, self.register)
        # The page reviews the score's own result, which needs no classification's columns.
        waited = program.waits_for.get(RESULT, program.questions)
        needed = program.dependencies(waited).difference(absent_follow_ups(program, self.register))
        self.questions = {name: q for name, q in program.questions.items() if name in needed}
        self._codes: dict[tuple[str, str], list[str]] = {}

    def codes(
        self, register: Register, name: str, column: str, known: Collection[str]
    ) -> list[str]:
        """The codes to explain if this column gives `name`. Cached, as it reads the whole table."""
        if (name, column) not in self._codes:
            is_yes_no = not isinstance(self.program.questions.get(name), Choice)
            self._codes[name, column] = codes_to_explain(register, column, known, is_yes_no)
        return self._codes[name, column]


class Matching:
    """A column is found by its name, or chosen by the user. None is guessed."""

    def __init__(self, upload: UploadedTable, chosen: Mapping[str, str]) -> None:
        self.upload, self.chosen = upload, chosen
        self.matches = [self._outcome(), *starmap(self._question, upload.questions.items())]

    @cached_property
    def patients(self) -> Patients | None:
        """None until everything is matched."""
        if any(match.is_open for match in self.matches):
            return None
        upload, given = self.upload, self.upload.mapping
        columns = dict(given.data.get("columns", {}))
        for match in self.matches:
            columns |= match.recipes
        outcome = columns.pop(fields.LAB_RESULT, {}).get("from") if upload.lab else None
        mapping = Document(given.data | {"columns": columns}, given.file, given.origins)
        return Patients(upload.data, mapping, outcome or fields.LAB_RESULT, upload.lab)

    def _outcome(self) -> Match:
        upload, name = self.upload, fields.LAB_RESULT
        register = upload.outcomes
        column = self._column(register, name, "Outcome, such as the lab result", register.has(name))
        if upload.lab:  # A mapping is for the register, so a lab file must use the usual words.
            return self._coded(register, name, column, None, {})
        return self._coded(register, name, column, SPELLINGS, _OUTCOMES)

    def _question(self, name: str, question: Question) -> Match:
        register, is_found = self.upload.register, name not in self.upload.absent
        column = self._column(register, name, question.label, is_found, question.optional)
        if column.chosen == NOT_RECORDED:
            return Match(column, recipes={name: {"always": _UNKNOWN}})
        if isinstance(question, Measurement):
            return self._measured(name, question, column)
        answers = question.choices if isinstance(question, Choice) else {"yes": "Yes", "no": "No"}
        meanings = {**answers, _UNKNOWN: "Not known"}
        return self._coded(register, name, column, spellings(question), meanings)

    def _column(
        self, register: Register, name: str, label: str, is_found: bool, may_lack: bool = False
    ) -> Select:
        found = "As the mapping file says" if name in register.mapping.columns else "Found by name"
        options = {"": found if is_found else "Choose a column"}
        options |= {str(n): text for n, text in enumerate(register.table.header) if text.strip()}
        if may_lack:
            options[NOT_RECORDED] = "Not in this register"
        return self._select(f"column:{name}", label, options, is_needed=not is_found)

    def _select(self, name: str, label: str, options: dict[str, str], is_needed: bool) -> Select:
        chosen = self.chosen.get(name, "")
        chosen = chosen if chosen in options else ""
        return Select(name, label, options, chosen, is_needed and not chosen)

    def _measured(self, name: str, question: Measurement, column: Select) -> Match:
        recipes = {name: {"from": column.options[column.chosen]}} if column.chosen else {}
        if not question.unit:
            return Match(column, recipes=recipes)
        if not (column.chosen and question.other_units):
            return Match(replace(column, label=f"{column.label}, in {question.unit}"), [], recipes)
        units = {fields.MAIN_UNIT: question.unit} | {unit_code(u): u for u in question.other_units}
        unit = self._select(f"unit:{name}", "Its unit is", {"": "Choose a unit", **units}, True)
        return Match(column, [unit], recipes | {fields.unit_field(name): {"always": unit.chosen}})

    def _coded(
        self,
        register: Register,
        name: str,
        column: Select,
        known: Collection[str] | None,
        meanings: Mapping[str, str],
    ) -> Match:
        if column.is_open or (not column.chosen and name in register.mapping.columns):
            return Match(column)
        heading = column.options[column.chosen] if column.chosen else name
        codes = self.upload.codes(register, name, heading, known) if known else []
        selects = dict(self._code_selects(f"{name}:{column.chosen}", codes, meanings))
        recipe: dict[str, Any] = {"from": heading} if column.chosen else {}
        if selects:
            recipe["codes"] = {code: select.chosen for code, select in selects.items()}
        return Match(column, list(selects.values()), {name: recipe} if recipe else {})

    def _code_selects(
        self, column: str, codes: list[str], meanings: Mapping[str, str]
    ) -> Iterator[tuple[str, Select]]:
        options = {"": "Choose its meaning", **meanings}
        for place, code in enumerate(codes):
            yield code, self._select(f"code:{column}:{place}", f"“{code}” means", options, True)
