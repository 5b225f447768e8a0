"""Which of a table's columns a name stands for.

A heading is the name itself, the path that a score's own form gives it, or that form's label.
`mother/hiv` in somebody else's form is none of these.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from scoreform.definition.loading import Definition
from scoreform.expressions.nodes import RESULT
from scoreform.program.fields import FINGERPRINT, LAB_RESULT, PROGRAMME_FIELDS, SENT
from scoreform.tables.table import (
    BETWEEN_GROUPS,
    EMBEDDED,
    Table,
    field_names,
    refuse,
    simple_name,
)

_SCORE_GROUP = re.compile(r"(?:^|[-/.])score__(\w+)[-/.]")
_PART_OF_ANSWER = re.compile(r"_(unit|known|missing|birth_date|in_\w+)$")
_FIXED_GROUPS = "meta", "follow_up"
_LIKE_A_LABEL = re.compile(r"\S \S|[?]|[^\x00-\x7f]")
_SIGNS_OF_CENTRAL = {"meta_instanceid", "instanceid", "formversion", "parent_key"}
_SIGNS_OF_KOBO = {"_uuid", "_parent_index"}


class _Heading(NamedTuple):
    text: str
    column: str
    """Its name in the table's frame."""
    level: int
    """0 for the rows' own columns, 1 for those of their parent, and so on."""


class Headings:
    def __init__(self, table: Table, score: Definition | None, expected: Collection[str]) -> None:
        """Labels are tried only if a question or the lab result is `expected` and not found."""
        self._all = [
            _Heading(text, column, bisect_right(table.parents_from, place))
            for place, (text, column) in enumerate(
                zip(table.header, table.frame.collect_schema(), strict=True)
            )
        ]
        self._written, simple = set(table.header), set(map(simple_name, table.header))
        self.is_central = not simple.isdisjoint(_SIGNS_OF_CENTRAL)
        self.is_kobo = not simple.isdisjoint(_SIGNS_OF_KOBO)
        self.embedded = self._embedded_score(table, simple_name(score.score.id) if score else "")
        """The name of the score within a host form, if the table comes from one."""
        self.is_export = self.is_central or self.is_kobo or FINGERPRINT in simple
        self.is_export |= bool(self.embedded)

        # An earlier version of our own form may have had other groups.
        self._is_own_form = FINGERPRINT in simple and any(n.startswith(RESULT) for n in simple)
        self._groups = {*_FIXED_GROUPS, *(score.program.screens if score else ())}

        own = self._index(filter(self._is_the_scores, self._all), in_any_group=True)
        own |= {name.removeprefix(f"{self.embedded}__"): found for name, found in own.items()}
        rest = [each for each in self._all if not (own and _SCORE_GROUP.search(each.text))]
        sure, grouped = self._index(rest), self._index(rest, in_any_group=True)
        if self.embedded:
            sure = {name: grouped[name] for name in PROGRAMME_FIELDS if name in grouped} | sure
        self.choices: dict[str, Mapping[str, str]] = {}
        """For a column that a label heads, the code for each label of its choices."""
        if score and self._lacks_some(score, expected, {*own, *sure}):
            sure = self._by_label(score) | sure
        self.for_mapping = own | grouped | sure
        """The columns for each simple name that a mapping may give, in whatever group."""
        # The host's `weight_unit` says nothing about the score's `weight`.
        self.columns = {
            n: c for n, c in sure.items() if _PART_OF_ANSWER.sub("", n) not in own
        } | own
        """Those that are found without a mapping. An embedded score's fields hide the host's."""

        firsts = [each for each in self._all if self.is_export and SENT in each.text]
        self._firsts = {(h.level, h.text.partition(SENT)[2]): h.column for h in firsts}
        marks = filter(None, map(self.first_version_of, self.columns.get(FINGERPRINT, ())))
        self.first_fingerprint = next(marks, None)
        """The column that is filled where an edited row's first version is in the table."""

    def are_one_field(self, columns: Collection[str]) -> bool:
        """A field that moved to another group of our form has a column for each."""
        those = (each for each in self._all if each.column in columns)
        return self.is_export and all(
            self._is_the_scores(h) or self._is_ours(h.text) for h in those
        )

    def first_version_of(self, column: str) -> str | None:
        """Its heading names the groups only where two fields have one name."""
        heading = next(each for each in self._all if each.column == column)
        steps = BETWEEN_GROUPS.split(heading.text)
        names = ("__".join(steps[start:]) for start in range(len(steps)))
        return next(filter(None, (self._firsts.get((heading.level, n)) for n in names)), None)

    @property
    def export_advice(self) -> str:
        """How to get the fields that an export leaves out unless it is asked."""
        if self.is_kobo:
            return "export again with 'XML values and headers' and the data of all versions"
        return "export again with 'Include fields not in the published Form', or use download"

    def _embedded_score(self, table: Table, wanted: str) -> str:
        names = (name for each in self._all if not each.level for name in field_names(each.text))
        scores = sorted({n.removeprefix(EMBEDDED) for n in names if n.startswith(EMBEDDED)})
        if len(scores) > 1 and wanted not in scores:
            cause = f"Its form holds several scores: {', '.join(scores)}."
            refuse(table.path, cause, "Give the score that was embedded in it.")
        return wanted if wanted in scores else "".join(scores)

    def _is_the_scores(self, heading: _Heading) -> bool:
        """A field has the score's name before its own where the host has one of that name."""
        if not self.embedded or heading.level:
            return False
        in_group = self.embedded in _SCORE_GROUP.findall(heading.text)
        return in_group or heading.text.startswith(f"{self.embedded}__")

    def _is_ours(self, heading: str) -> bool:
        """The groups that our form makes for itself have `__` in their names."""
        groups = BETWEEN_GROUPS.split(heading)[:-1]
        return self._is_own_form or all("__" in g or g in self._groups for g in groups)

    def _lacks_some(self, score: Definition, expected: Collection[str], found: set[str]) -> bool:
        is_lab = score.program.questions.keys().isdisjoint(expected)
        wanted = {LAB_RESULT} if is_lab else score.program.questions.keys()
        return bool(wanted - found) and any(map(_LIKE_A_LABEL.search, self._written))

    def _by_label(self, score: Definition) -> dict[str, list[str]]:
        from scoreform.tables.labels import FormLabels

        labels, columns = FormLabels(score), dict[str, list[str]]()
        for text, column, _ in self._all:
            # Kobo can put the title of a group before the label.
            starts = [0, *(mark.end() for mark in re.finditer("/", text) if self._is_own_form)]
            if found := next(filter(None, (labels.meaning_of(text[n:]) for n in starts)), None):
                name, self.choices[column] = found
                columns.setdefault(name, []).append(column)
        return columns

    def _index(
        self, headings: Iterable[_Heading], *, in_any_group: bool = False
    ) -> dict[str, list[str]]:
        """An entry of a repeat hides its parent's field of the same name."""
        columns: dict[str, list[str]] = {}
        levels: dict[str, int] = {}
        for text, column, level in headings:
            # `family_history/hiv` beside `family_history` is a ticked option, and no question.
            is_option = any(
                text[: m.start()] in self._written for m in BETWEEN_GROUPS.finditer(text)
            )
            is_path = self.is_export and not is_option and (in_any_group or self._is_ours(text))
            for name in field_names(text) if is_path else [simple_name(text)]:
                if levels.setdefault(name, level) == level:
                    columns.setdefault(name, []).append(column)
        return columns
