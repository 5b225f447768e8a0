"""Format 1 of a mapping file, which says where a table or a form holds what is needed."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import BeforeValidator, model_validator

from scoreform.definition.document import Document, read_document
from scoreform.definition.scalars import Verbatim, matching, one_of, reads
from scoreform.definition.schema import MAX_BRANCHES, Format, key
from scoreform.definition.validation import Part, validate
from scoreform.expressions.nodes import Expression, Is, names, walk
from scoreform.expressions.parser import parse
from scoreform.tables.cells import DateOrder, is_yes_or_no
from scoreform.tables.table import simple_name

MAX_ENTRIES = 2_000
"""The most columns in a mapping, and the most codes for one column."""
BLANK_CODE = "blank"
"""Among `codes`, it stands for an empty cell."""

MappingLike = Document | Path | str
Formula = Annotated[Expression, reads(parse)]
ColumnName = Annotated[
    str, matching("[a-z][a-z0-9_]*", "a name", "Use small letters, digits and _, as in lab_result.")
]


class Case(Part):
    if_: Formula | None = key("When this case applies. The last may have none.", None, alias="if")
    value: Formula = key("The value in this case: a formula or a condition.")


class Recipe(Part):
    from_: Verbatim | None = key("The table's column, or the form's field.", None, alias="from")
    ticked: Verbatim | None = key("One option of a multiple choice: yes if it is ticked.", None)
    options: tuple[Verbatim, ...] = key(
        "With 'ticked', the further options that a table's cells list.", (), max_length=MAX_ENTRIES
    )
    codes: Mapping[Verbatim, Verbatim] = key("What each code means.", {}, max_length=MAX_ENTRIES)
    formula: Formula | None = key("A formula or a condition over other columns.", None)
    cases: tuple[Case, ...] = key("The first case that holds wins.", (), max_length=MAX_BRANCHES)
    always: Verbatim | None = key("The same answer for every row, such as unknown.", None)
    leading_zeros: Annotated[str, one_of("ignore")] | None = key(
        "Of an ID: 'ignore' reads 007 as 7.", None
    )
    shown: Mapping[Verbatim, Verbatim] = key(
        "Of a form's result: the result that each note stands for.", {}, max_length=MAX_ENTRIES
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        sources = sum(map(bool, [self.from_, self.formula, self.cases, self.always, self.shown]))
        self.require(
            sources == 1 or (self.codes and not sources),
            "A column needs one source.",
            "Give 'from', 'formula', 'cases' or 'always'.",
        )
        self.require(
            self.from_ or not self.ticked,
            "'ticked' needs the multiple choice that has this option.",
            "Add 'from', as in {from: symptoms, ticked: cough}.",
        )
        self.require(
            self.ticked or not self.options,
            "'options' goes with 'ticked'.",
            "Write it as in {from: symptoms, ticked: cough, options: [rash, none]}.",
        )
        return self.require(
            all(case.if_ for case in self.cases[:-1]),
            "Only the last case may have no 'if'.",
            "Move that case to the end, or give it a condition.",
        )

    @property
    def branches(self) -> list[tuple[Expression | None, Expression]]:
        return [(None, self.formula)] if self.formula else [(c.if_, c.value) for c in self.cases]

    @property
    def reads(self) -> tuple[str, ...]:
        return names(*(part for branch in self.branches for part in branch))

    def words_compared(self, name: str) -> set[str]:
        """Each word that `is` compares this column with."""
        nodes = walk(*(part for branch in self.branches for part in branch))
        return {node.choice for node in nodes if isinstance(node, Is) and node.name == name}


def _heading_alone(recipe: Any) -> Any:
    return {"from": recipe} if isinstance(recipe, str) else recipe


class ColumnMapping(Part):
    format: Format = key("The version of this file format: 1.")
    sheet: Verbatim | None = key("The sheet of a spreadsheet that holds the table.", None)
    encoding: Verbatim | None = key("The encoding of a text file that is not UTF-8.", None)
    dates: Annotated[DateOrder, one_of(*get_args(DateOrder))] | None = key(
        "How to read a date such as 03/04/2025: day_first or month_first.", None
    )
    columns: Mapping[ColumnName, Annotated[Recipe, BeforeValidator(_heading_alone)]] = key(
        "Each question, or other column, that the table does not hold under its own name.",
        {},
        max_length=MAX_ENTRIES,
    )

    @property
    def codes_two(self) -> bool:
        """Whether some column writes yes or no as 2."""
        return any(is_yes_or_no(recipe.codes.get("2", "")) for recipe in self.columns.values())

    def options_of(self, heading: str) -> list[str]:
        """Every option that some entry names for this multiple choice."""
        return [
            option
            for recipe in self.columns.values()
            if recipe.ticked and simple_name(recipe.from_ or "") == simple_name(heading)
            for option in (recipe.ticked, *recipe.options)
        ]

    def headings(self) -> Iterator[str]:
        """The headings that the table is expected to have."""
        for name, recipe in self.columns.items():
            yield from recipe.reads or [recipe.from_ or name]


def read_mapping(mapping: MappingLike | None) -> tuple[Document, ColumnMapping]:
    """The document gives each entry's line, for messages. None is a mapping with no entries."""
    mapping = mapping or Document({"format": "1"}, "")
    document = mapping if isinstance(mapping, Document) else read_document(Path(mapping))
    return document, validate(ColumnMapping, document)
