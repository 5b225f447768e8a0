"""The two forms that are compared, and what is found."""

from dataclasses import dataclass, field

from scoreform.crosstest.comparison.original import Original
from scoreform.crosstest.entering import Entering, has_first_layout
from scoreform.crosstest.form_file import FormFile
from scoreform.system.errors import Problem, ScoreformError

UNDO = "Undo that edit, or change the definition and build again."
_MOST_PROBLEMS = 20


@dataclass
class FormComparison:
    """The differences that only a person can judge."""

    languages: dict[str, str] = field(default_factory=dict)
    """The code of the texts that each of the form's languages was compared with."""
    reworded: dict[str, list[str]] = field(default_factory=dict)
    """Rows, each with the languages in which it differs."""
    added: list[str] = field(default_factory=list)
    without_help: list[str] = field(default_factory=list)
    """Rows that lack a hint or a message, in some language."""
    changed: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    """Those about the whole form."""


class Pair:
    def __init__(self, theirs: FormFile, original: Original) -> None:
        self.theirs, self.original = theirs, original
        self.form, self.built = theirs.form, original.form
        self.program = original.release.definition.program
        self.entering = Entering(self.program, has_first_layout(self.form, self.program))
        self.shared = [name for name in self.built.nodes if name in self.form.nodes]
        self.found = FormComparison()
        self._problems: dict[object, Problem] = {}

    def refuse(
        self, name: str, cause: str, fix: str = UNDO, *, choice: str = "", language: str = ""
    ) -> None:
        row, listed = self.theirs.row(name), ""
        place = f"row {row}" if row else ""
        if choice and (listed := self.form.nodes[name].choice_list):
            row = self.theirs.choice_rows.get((listed, choice))
            place = f"row {row} of the sheet 'choices'" if row else place
        place = ", ".join(filter(None, [place, language]))
        # Many questions share one list of choices, and its fault is told once.
        key = (listed, choice, language) if listed else (cause, language)
        self._problems.setdefault(key, Problem(cause, fix, self.form.file, place=place))

    def raise_problems(self) -> None:
        problems = list(self._problems.values())
        if more := len(problems[_MOST_PROBLEMS:]):
            rest = Problem(f"There are {more} more.", "Correct these first.", self.form.file)
            problems[_MOST_PROBLEMS:] = [rest]
        if problems:
            raise ScoreformError(*problems)
