"""Which of a form's rows hold the score's answers, totals and results. Nothing is guessed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scoreform.crosstest.audit import xpath
from scoreform.crosstest.audit.outline import Outline
from scoreform.crosstest.audit.sources import FormSource
from scoreform.crosstest.labels import answer_in, require_right_labels
from scoreform.expressions.nodes import names
from scoreform.expressions.types import UNKNOWN
from scoreform.program.answers import parse_answer
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED, Decision, Node, Question
from scoreform.program.program import Program
from scoreform.system.errors import (
    InvalidValueError,
    Problem,
    ScoreformError,
    did_you_mean,
    require_not_misspelt,
)

if TYPE_CHECKING:  # The workers have no use for Polars.
    from scoreform.definition.document import Document
    from scoreform.tables.mapping import ColumnMapping, Recipe

EITHER = " or "
"""Joins the results that one of the form's codes stands for."""


@dataclass(frozen=True)
class Binding:
    inputs: Mapping[str, FormSource]
    """By question."""
    outputs: Mapping[str, FormSource]
    """By the name of each total, probability and decision that the form has."""

    @property
    def input_rows(self) -> list[str]:
        return list(dict.fromkeys(row for source in self.inputs.values() for row in source.rows))

    @property
    def output_rows(self) -> list[str]:
        return list(dict.fromkeys(row for source in self.outputs.values() for row in source.rows))


class UnmappedError(ScoreformError):
    """The form's names or codes are not the definition's. A mapping file can settle it."""

    draft = ""
    """A mapping file to fill in. Empty if one was given."""


def outputs_of(program: Program) -> dict[str, Node]:
    """By field. A decision's total and probability come before it."""
    decisions = (program.decisions[name] for name in program.order if name in program.decisions)
    own = (name for d in decisions for name in (d.total, d.probability, d.name) if name)
    return {program.nodes[name].field: program.nodes[name] for name in own}


def questions_for(program: Program, outputs: list[str]) -> list[str]:
    """Those that these totals and results read, with those that say who is scored."""
    decisions = (program.decisions[program.owner[name]] for name in outputs)
    return program.questions_for([*outputs, *names(*(d.applies_if for d in decisions))])


def codes_of(outline: Outline, row: str) -> list[str]:
    """The choices, or the texts that a constraint lets a box hold."""
    constraint = outline.rows[row].expressions.get("constraint", "")
    listed = [] if xpath.functions(constraint) else xpath.texts(constraint)
    return list(outline.form.nodes[row].choices or filter(None, listed))


def bind(
    program: Program, outline: Outline, document: "Document", mapping: "ColumnMapping"
) -> Binding:
    """Raises `UnmappedError` with all that the mapping has yet to say."""
    binder = _Binder(program, outline, document, mapping)
    binding = binder.bind()
    if binder.problems:
        raise UnmappedError(*binder.problems)
    return binding


class _Binder:
    def __init__(
        self, program: Program, outline: Outline, document: "Document", mapping: "ColumnMapping"
    ) -> None:
        self.program, self.outline, self.document = program, outline, document
        self.recipes = mapping.columns
        self.problems: list[Problem] = []
        self.mapped: dict[str, FormSource] = {}

    def bind(self) -> Binding:
        program, possible = self.program, outputs_of(self.program)
        read = {name for recipe in self.recipes.values() for name in recipe.reads}
        for name, recipe in self.recipes.items():
            try:
                if name not in (*program.questions, *possible, *read):
                    require_not_misspelt(name, {*program.questions, *possible} - {*self.recipes})
                else:
                    self.mapped[name] = self.source(name, recipe)
            except InvalidValueError as error:
                self.refuse(name, error)
        if self.problems:
            return Binding({}, {})

        offered = [name for name in possible if name in self.mapped or self.outline.find(name)]
        # The form may use one of these names for something else.
        offered = [name for name in offered if self.mapped.get(name) != FormSource(always=UNKNOWN)]
        if not offered:
            cause = f"It has no row {' or '.join(map(repr, possible))}."
            fix = (
                "Say in a mapping file which row holds the total or the result. If the form only "
                "collects the answers, score its records with 'scoreform batch'."
            )
            self.problems.append(Problem(cause, fix, self.outline.form.file))
        needed = questions_for(program, [possible[name].name for name in offered or possible])
        outputs = {
            possible[n].name: source for n in offered if (source := self.checked(possible[n]))
        }
        if absent := [n for n in needed if n not in self.mapped and not self.outline.find(n)]:
            cause = f"It has no row for {', '.join(map(repr, absent))}."
            fix = "Say in a mapping file which row holds each answer."
            self.problems.append(Problem(cause, fix, self.outline.form.file))
        present = {*needed, *self.mapped}.difference(absent)
        asked = (question for name, question in program.questions.items() if name in present)
        return Binding({q.name: source for q in asked if (source := self.checked(q))}, outputs)

    def refuse(self, name: str, error: InvalidValueError) -> None:
        if name in self.recipes:
            self.problems.append(self.document.problem(("columns", name), error.cause, error.fix))
        else:
            self.problems.append(Problem(error.cause, error.fix, self.outline.form.file))

    def row(self, written: str) -> str:
        outline = self.outline
        found = outline.find(written)
        if len(found) > 1:
            paths = ", ".join(f"/{outline.rows[name].path}" for name in found)
            fix = f"Say which in a mapping file, with 'from' and one of: {paths}."
            raise InvalidValueError(f"Several rows are called '{written}'.", fix)
        if not found:
            fix = did_you_mean(written, outline.rows)
            raise InvalidValueError(f"The form has no row '{written}'.", fix)
        return found[0]

    def source(self, name: str, recipe: "Recipe") -> FormSource:
        from scoreform.tables.mapping import BLANK_CODE

        codes = {code.lower(): meaning for code, meaning in recipe.codes.items()}
        codes |= {"": codes.pop(BLANK_CODE)} if BLANK_CODE in codes else {}
        if recipe.always:
            return FormSource(always=recipe.always, codes=codes)
        if recipe.shown:
            return FormSource(shown={self.row(n): r for n, r in recipe.shown.items()}, codes=codes)
        if recipe.branches:
            operands = {n: self.mapped.get(n) or self.plain(self.row(n)) for n in recipe.reads}
            return FormSource(branches=tuple(recipe.branches), operands=operands, codes=codes)
        row = self.row(recipe.from_ or name)
        if not recipe.ticked:
            return FormSource(self.plain(row).row, codes=codes)
        node = self.outline.form.nodes[row]
        if node.choices and recipe.ticked not in node.choices:
            fix = did_you_mean(recipe.ticked, node.choices)
            raise InvalidValueError(f"'{row}' has no option '{recipe.ticked}'.", fix)
        return FormSource(row, ticked=recipe.ticked, codes=codes)

    def plain(self, row: str) -> FormSource:
        node = self.outline.form.nodes[row]
        if node.control == "select" and len(node.choices) > 1:
            fix = f"Name one of its options in a mapping file: {{from: {row}, ticked: OPTION}}."
            raise InvalidValueError(f"'{row}' is a multiple choice.", fix)
        return FormSource(row)

    def checked(self, node: Node) -> FormSource | None:
        try:
            source = self.mapped.get(node.field) or self.plain(self.row(node.field))
            if isinstance(node, Question):
                self.check_input(node, source)
                self.check_labels(node, source)
            else:
                self.check_output(node, source)
        except InvalidValueError as error:
            self.refuse(node.field, error)
            return None
        return source

    def check_input(self, question: Question, source: FormSource) -> None:
        if source.shown:
            raise InvalidValueError("Only a result can be read from notes.", "Use 'from'.")
        for meaning in filter(None, (source.always, *source.codes.values())):
            if meaning != UNKNOWN:
                parse_answer(question, meaning)
        if source.ticked and not source.codes and question.answers[:2] != ("yes", "no"):
            fix = "Add codes, to say what yes and no stand for."
            raise InvalidValueError(f"'{question.name}' is not a yes/no question.", fix)
        if not source.row or source.ticked:
            return
        is_number = self.outline.form.nodes[source.row].bind.get("type") in ("int", "decimal")
        if is_number and not source.codes and not all(map(str.isdigit, question.answers)):
            fix = "Give its 'codes' in a mapping file, or a formula such as 'days >= 14'."
            raise InvalidValueError(f"'{source.row}' holds a number, and not a choice.", fix)
        if unexplained := list(unexplained_codes(self.outline, question, source)):
            cause = f"'{source.row}' has codes that are no answer to '{question.name}'"
            fix = "Say what each means in a mapping file, under 'codes'."
            raise InvalidValueError(f"{cause}: {', '.join(unexplained)}.", fix)

    def check_labels(self, question: Question, source: FormSource) -> None:
        if len(source.rows) == 1:
            (row,) = source.rows
            require_right_labels(
                self.program,
                question,
                self.outline.form.nodes[row],
                lambda code: source.meaning({row: code}),
                ticked=source.ticked,
                is_formula=bool(source.branches),
            )

    def check_output(self, node: Node, source: FormSource) -> None:
        if source.always or (source.shown and not isinstance(node, Decision)):
            raise InvalidValueError(f"'{node.field}' must come from a row.", "Use 'from'.")
        for row in () if source.shown else source.rows:
            if self.outline.form.nodes[row].is_note and not self.outline.is_computed(row):
                fix = f"Say which result each note stands for: {{shown: {{{row}: RESULT}}}}."
                raise InvalidValueError(f"'{row}' is a note, and holds no value.", fix)
            if not self.outline.is_computed(row):
                cause = f"The form does not work out '{row}', so there is nothing to compare."
                raise InvalidValueError(cause, "Check its records with 'scoreform batch'.")
        if not isinstance(node, Decision):
            return
        known = (*node.results, UNDECIDED, NOT_APPLICABLE)
        for meaning in (*source.codes.values(), *source.shown.values()):
            for result in meaning.split(EITHER):
                if result not in known:
                    fix = did_you_mean(result, known)
                    raise InvalidValueError(f"'{result}' is not a result.", fix)
        if source.row and not source.codes and not gives_results(self.outline, source.row, node):
            cause = f"'{source.row}' does not give the results {', '.join(node.results)}."
            raise InvalidValueError(cause, "Say what its values mean in a mapping, under 'codes'.")


def gives_results(outline: Outline, row: str, decision: Decision) -> bool:
    """Whether its calculation can give some result under the result's own name."""
    formulas = (outline.rows[n].expressions.get("calculate", "") for n in outline.behind([row]))
    written = " ".join(formulas)
    is_looked_up = "pulldata" in written or xpath.lists(written)
    return bool(is_looked_up or decision.results.keys() & map(str.lower, xpath.texts(written)))


def unexplained_codes(outline: Outline, question: Question, source: FormSource) -> Iterator[str]:
    for code in codes_of(outline, source.row):
        if answer_in(question, source.meaning({source.row: code})) is None:
            yield code
