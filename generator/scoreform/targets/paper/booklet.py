"""All the decisions of a score in one language, in the order in which a nurse makes them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, product
from string import ascii_uppercase
from typing import NamedTuple

from scoreform.expressions.nodes import Comparison, Variable
from scoreform.i18n.localised import LocalisedScore
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.nodes import Check
from scoreform.program.parts import only
from scoreform.program.program import Program
from scoreform.targets.paper.page import LEFT_TO_RIGHT, Page, script_of
from scoreform.targets.paper.planning import plan_sheet
from scoreform.targets.paper.sheet import Sheet
from scoreform.targets.paper.wording import PaperWords


class HeaderField(NamedTuple):
    """Recorded and not scored."""

    ask: str
    choices: tuple[str, ...] = ()


def parts_of(localised: LocalisedScore) -> dict[str, LocalisedScore]:
    """Each decision as a score of its own, after those that it reads."""
    program = localised.program
    return {name: replace(localised, program=only(program, name)) for name in _in_order(program)}


def _in_order(program: Program) -> list[str]:
    listed: list[str] = []

    def add(name: str) -> None:
        decision = program.decisions[name]
        read = program.dependencies([*decision.reads, *decision.quoted, decision.total or name])
        for other in program.decisions:
            if other in read and other != name and other not in listed:
                add(other)
        listed.extend([name] * (name not in listed))

    def last_question(name: str) -> int:
        return max((program.place.get(read, -1) for read in program.waits_for[name]), default=-1)

    # Signs that the phone asks about before it starts on the first part come first here too.
    first = min(program.decisions.values(), key=lambda decision: bool(decision.prefix))
    start = min(
        (program.place[q] for q in program.waits_for[first.name] if q in program.place), default=0
    )
    for name in sorted(program.decisions, key=lambda name: last_question(name) >= start):
        add(name)
    return listed


def _letters() -> Iterator[str]:
    """Without I and O, which look like numbers."""
    clear = [letter for letter in ascii_uppercase if letter not in "IO"]
    return ("".join(letters) for size in count(1) for letters in product(clear, repeat=size))


class Booklet:
    def __init__(self, localised: LocalisedScore) -> None:
        self.localised, self.program, self.say = localised, localised.program, localised.say
        self.script = script_of(localised.language)
        self.words = PaperWords(localised, self.script.in_text)
        parts = parts_of(localised)
        self.sheets: dict[str, Sheet] = {}
        self.loose_checks = dict(self.program.checks)
        """Those that stand at the end, in words. Each other one is in its first part."""
        for name, part in parts.items():
            own = (c for c in part.program.checks.values() if c.name in self.loose_checks)
            checks = [self.loose_checks.pop(c.name) for c in own if not self._needs_no_table(c)]
            self.sheets[name] = plan_sheet(part.program, self.program, checks)
        tabled = (table.name for sheet in self.sheets.values() for table in sheet.value_tables)
        letters = dict(zip(dict.fromkeys(tabled), _letters(), strict=False))
        self.pages: list[Page] = []
        for name, part in parts.items():
            before = sum(len(page.sheet.tables) for page in self.pages)
            self.pages.append(
                Page(part, self.sheets[name], before, letters, len(self.pages) + 1, self.program)
            )

    @property
    def is_visit(self) -> bool:
        return len(self.pages) > 1

    @property
    def has_tables(self) -> bool:
        return any(sheet.tables or sheet.value_tables for sheet in self.sheets.values())

    @property
    def has_hints(self) -> bool:
        return any(question.hint for question in self.program.questions.values())

    @property
    def fields(self) -> dict[str, HeaderField]:
        """A programme's own field takes the place of ours of the same name."""
        say = self.say
        listed = {
            name: HeaderField(say(f"form.{name}"))
            for name in (fields.CLIENT_ID, fields.SITE, VISIT_DATE)
        }
        for name, entry in self.program.record.items():
            yes_no = (say("words.yes"), say("words.no")) if entry.type == "yes_no" else ()
            listed[name] = HeaderField(entry.ask, yes_no or tuple(entry.choices.values()))
        return listed

    @property
    def urgent_results(self) -> list[str]:
        """The labels of the red and orange results, to tick as the reason for a referral."""
        return [
            self.say("words.answered", name=page.words.name(page.decision.name), answer=own.label)
            if page.decision.prefix
            else own.label
            for page in self.pages
            for own in page.decision.results.values()
            if own.colour in ("red", "orange")
        ]

    @property
    def result_labels(self) -> list[str]:
        return [r.label for d in self.program.decisions.values() for r in d.results.values()]

    @property
    def has_wide_points(self) -> bool:
        return any(page.has_points_tables or page.needs_phone for page in self.pages)

    @property
    def points_width(self) -> float:
        return max(page.points_width for page in self.pages)

    def in_own_direction(self, text: str) -> str:
        """A citation stays in its own script, whatever the page's."""
        return text + LEFT_TO_RIGHT if self.script.right_to_left and text.isascii() else text

    def _needs_no_table(self, check: Check) -> bool:
        """Anyone can see which of two readings is larger."""
        match check.require:
            case Comparison(_, Variable(one), Variable(other)):
                return {one, other} <= self.program.measurements.keys()
        return False
