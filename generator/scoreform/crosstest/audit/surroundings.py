"""The answers to try for the questions around a score, such as consent."""

import csv
import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import cache
from itertools import islice
from random import Random

from scoreform.cases.patterns import combinations
from scoreform.crosstest.audit import xpath
from scoreform.crosstest.audit.binding import codes_of
from scoreform.crosstest.audit.entries import Translator
from scoreform.crosstest.audit.sources import Entries
from scoreform.expressions.numbers import plain
from scoreform.program.answers import Answer

_MOST_CONTEXTS = 64
_MOST_ANSWERS = 30
_LISTED_ROWS = 5
_ANY_TEXT = "other"
_DAYS_AGO = (0, 30, 400, 4_000, 11_000, 26_000)


class Surroundings:
    def __init__(self, translator: Translator, offered: Callable[[str], list[str]]) -> None:
        """`offered` gives the choices that come from an attached list."""
        self.translator, self.scope, self.offered = translator, translator.scope, offered
        rows = (self.scope.outline.rows[name] for name in self.scope.rows)
        written = " ".join(text for row in rows for text in row.expressions.values())
        texts, numbers = xpath.texts(written), xpath.numbers(written)
        self._words = {*texts, *(word for text in texts for word in re.split(r"[\s,;|]+", text))}
        self._numbers = set(map(plain, numbers))
        self._near = {plain(number + side) for number in numbers for side in (-1, 0, 1)}
        every = {row: self._answers(row) for row in self.scope.surroundings}
        self.named = {row: self._named(row, answers) for row, answers in every.items()}
        """By row, the answers that stand in the form's expressions."""
        self.levels = {
            row: list(dict.fromkeys([*answers[:_MOST_ANSWERS], *self.named[row], ""]))
            for row, answers in every.items()
        }
        self.sampled = [row for row, answers in every.items() if not self._is_whole(row, answers)]
        """The rows that have answers which are not tried."""

    def _is_whole(self, row: str, answers: list[str]) -> bool:
        node = self.scope.form.nodes[row]
        is_known = bool(node.choices) or not node.choice_filter
        return node.control == "select1" and is_known and {*answers} <= {*self.levels[row]}

    def _named(self, row: str, answers: list[str]) -> list[str]:
        """Any expression counts, because it may read the answer through a calculation."""
        node = self.scope.form.nodes[row]
        if node.bind.get("type") == "date":
            return [day for word in sorted(self._words) for day in _days_around(word)]
        numbers = self._numbers if node.choices else self._near
        return [answer for answer in answers if answer in self._words or answer in numbers]

    def _answers(self, row: str) -> list[str]:
        outline, node = self.scope.outline, self.scope.form.nodes[row]
        kind, today = node.bind.get("type", ""), self.translator.today
        if node.control in ("select1", "select"):
            return list(node.choices or self.offered(row))
        if kind in ("int", "decimal"):
            return list(dict.fromkeys(["1", *self.translator.near(row, set())]))
        if kind == "date":
            return [(today - timedelta(days)).isoformat() for days in _DAYS_AGO]
        written = "\n".join(self.scope.reading(row))
        is_key = "pulldata" in written or xpath.lists(written)
        clauses = re.split(r"\s(?:and|or)\s|\n", written)
        own = " ".join(c for c in clauses if re.search(rf"/{re.escape(row)}(?![\w.-])", c))
        found = [*codes_of(outline, row), *(self._listed() if is_key else xpath.texts(own))]
        found += (plain(n + side) for n in sorted(xpath.numbers(own)) for side in (0, 1, -1))
        return list(dict.fromkeys(filter(None, [*found, _ANY_TEXT])))

    def _listed(self) -> Iterator[str]:
        for content in self.scope.form.attachments.values():
            lines = content.decode("utf-8-sig", errors="replace").splitlines()
            yield from (
                cell for line in islice(csv.reader(lines), 1, _LISTED_ROWS) for cell in line
            )

    def combined(self) -> list[Entries]:
        levels: dict[str, list[Answer]] = {row: [*texts] for row, texts in self.levels.items()}
        chosen = islice(combinations(levels, _MOST_CONTEXTS, Random(0)), 4 * _MOST_CONTEXTS)
        return [{row: str(text) for row, text in each.items()} for each in chosen]

    def beside(self, context: Entries) -> list[Entries]:
        """With one answer changed."""
        changes = ((row, text) for row, texts in self.levels.items() for text in texts)
        return [{**context, row: text} for row, text in changes if text != context[row]]

    def scoring(self) -> Iterator[tuple[str, str]]:
        """Of each row that the points read, every named answer and one other."""
        scope = self.scope
        read = scope.outline.operands(scope.binding.output_rows, scope.fields)
        for row in (row for row in self.levels if row in read):
            unnamed = [text for text in self.levels[row] if text not in self.named[row]]
            yield from ((row, text) for text in (*self.named[row], *filter(None, unnamed[:1])))

    def opening(self, progress: Callable[[Entries], int]) -> Entries:
        """The answers with which the form gets furthest into the score."""
        rated = cache(lambda answers: progress(dict(answers)))

        def rating(context: Entries) -> int:
            return rated(tuple(context.items()))

        best = max(self.combined(), key=rating)
        while (better := max([best, *self.beside(best)], key=rating)) is not best:
            best = better
        return best


def _days_around(text: str) -> list[str]:
    """Empty if the text is not a date."""
    try:
        return [(date.fromisoformat(text) + timedelta(side)).isoformat() for side in (-1, 0, 1)]
    except (ValueError, OverflowError):
        return []
