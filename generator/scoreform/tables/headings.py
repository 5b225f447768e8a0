"""Which of a table's columns a name stands for. An export's headings also name their groups."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from scoreform.program.fields import FINGERPRINT
from scoreform.tables.table import (
    BETWEEN_GROUPS,
    EMBEDDED,
    Table,
    field_names,
    refuse,
    simple_name,
)

_FIRST_VERSION = "sent__"
"""Before a field's name, it heads what an edited record held when it was first sent."""
_SCORE_GROUP = re.compile(r"(?:^|[-/.])score__(\w+)[-/.]")
_PART_OF_ANSWER = re.compile(r"_(unit|known|missing|birth_date|in_\w+)$")
_SIGNS_OF_CENTRAL = {"meta_instanceid", "instanceid", "formversion", "parent_key"}
_SIGNS_OF_KOBO = {"_uuid", "_parent_index"}


class _Heading(NamedTuple):
    text: str
    column: str
    """Its name in the table's frame."""
    level: int
    """0 for the rows' own columns, 1 for those of their parent, and so on."""


class Headings:
    def __init__(self, table: Table, score_id: str) -> None:
        """`score_id` chooses among the scores that a form of somebody else's may hold."""
        self._all = [
            _Heading(text, column, bisect_right(table.parents_from, place))
            for place, (text, column) in enumerate(
                zip(table.header, table.frame.collect_schema(), strict=True)
            )
        ]
        self._written, simple = set(table.header), set(map(simple_name, table.header))
        self.is_central = not simple.isdisjoint(_SIGNS_OF_CENTRAL)
        self.is_kobo = not simple.isdisjoint(_SIGNS_OF_KOBO)
        self.embedded = self._embedded_score(table, simple_name(score_id))
        """The name of the score within a host form, if the table comes from one."""
        self.is_export = self.is_central or self.is_kobo or FINGERPRINT in simple
        self.is_export |= bool(self.embedded)

        own = self._index(filter(self._is_the_scores, self._all))
        own |= {name.removeprefix(f"{self.embedded}__"): found for name, found in own.items()}
        host = self._index(each for each in self._all if not _SCORE_GROUP.search(each.text))
        self.for_mapping = self._index(self._all) if not self.embedded else own | host
        """The columns for each simple name. A mapping speaks of the host form's own fields."""
        # The host's `weight_unit` says nothing about the score's `weight`.
        others = {n: found for n, found in host.items() if _PART_OF_ANSWER.sub("", n) not in own}
        self.columns = others | own if self.embedded else self.for_mapping
        """The same, where an embedded score's fields hide the host's."""

        firsts = [each for each in self._all if self.is_export and _FIRST_VERSION in each.text]
        self._firsts = {(h.level, h.text.partition(_FIRST_VERSION)[2]): h.column for h in firsts}
        marks = filter(None, map(self.first_version_of, self.columns.get(FINGERPRINT, ())))
        self.first_fingerprint = next(marks, None)
        """The column that is filled where an edited row's first version is in the table."""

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

    def _index(self, headings: Iterable[_Heading]) -> dict[str, list[str]]:
        """An entry of a repeat hides its parent's field of the same name."""
        columns: dict[str, list[str]] = {}
        levels: dict[str, int] = {}
        for text, column, level in headings:
            # `family_history/hiv` beside `family_history` is a ticked option, and no question.
            is_option = any(
                text[: m.start()] in self._written for m in BETWEEN_GROUPS.finditer(text)
            )
            for name in (
                field_names(text) if self.is_export and not is_option else [simple_name(text)]
            ):
                if levels.setdefault(name, level) == level:
                    columns.setdefault(name, []).append(column)
        return columns
