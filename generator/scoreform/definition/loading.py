"""From a document to a score that has passed every check short of running its examples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

from scoreform.definition.checks import Fault, faults_in_order, faults_in_parts
from scoreform.definition.compiler import compile_score
from scoreform.definition.declarations import declared_types
from scoreform.definition.document import MOST_PROBLEMS, Document, to_yaml
from scoreform.definition.follow_up import faults_in_follow_up
from scoreform.definition.marks import faults_in_marks, texts_of
from scoreform.definition.reach import faults_in_numbers
from scoreform.definition.schema import MAX_ENTRIES, Score
from scoreform.definition.tables import TableError
from scoreform.definition.validation import validate
from scoreform.program.program import Program
from scoreform.system.errors import ScoreformError


@dataclass(frozen=True)
class Definition:
    score: Score
    document: Document
    """What it was read from, so that later problems can name their line too."""
    used: tuple["Definition", ...] = field(default=(), kw_only=True)
    """The scores that it brought in with `use`."""

    @cached_property
    def program(self) -> Program:
        return compile_score(self.score)

    @cached_property
    def texts(self) -> Mapping[str, str]:
        """Each text and note that speaks of this score, by its place."""
        return texts_of(self.score)

    def resolved(self) -> str:
        """One YAML file that defines this score and needs no other."""
        text = to_yaml(self.score.data())
        if self.score.attributed_notes == self.score.notes:
            return text
        caution = "# Notes that came from a score in adapted_from may be untrue of this one."
        return text.replace("\nnotes:\n", f"\n{caution}\nnotes:\n", 1)


def read_score(document: Document) -> Score:
    """The model alone, for a document whose logic has been checked before."""
    for section, entries in document.data.items():
        if isinstance(entries, dict | list) and len(entries) > MAX_ENTRIES:
            cause = f"This has over {MAX_ENTRIES} entries."
            raise ScoreformError(document.problem((section,), cause, "Use fewer."))
    return validate(Score, document, declared_types(document.data))


def define(document: Document, used: Sequence[Definition] = ()) -> Definition:
    """For a document whose tables, questionnaires and `use` have been written out."""
    definition = Definition(read_score(document), document, used=tuple(used))

    def refuse(faults: Iterator[Fault]) -> None:
        document.refuse_any([document.problem(*f) for f in islice(faults, MOST_PROBLEMS + 1)])

    # Each stage relies on what those before it have ruled out.
    parts = chain(faults_in_parts(definition.score), faults_in_marks(definition.score, document))
    refuse(parts)
    try:
        program = definition.program
    except TableError as error:
        raise ScoreformError(document.problem(*error.fault)) from None
    refuse(faults_in_order(definition.score, program))
    refuse(faults_in_numbers(program))
    refuse(faults_in_follow_up(definition.score, program))
    return definition
