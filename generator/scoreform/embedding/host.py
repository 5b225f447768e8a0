"""The form that a score goes into: its groups, its fields, and the rows of an earlier run."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scoreform.crosstest.form_file import MAX_FORM_BYTES, read_form
from scoreform.embedding.clashes import give_way
from scoreform.embedding.host_fields import HostField, behind
from scoreform.embedding.names import MAPPING_COLUMN, MARK_COLUMN, checksum, group_of, prefix_of
from scoreform.embedding.sheets import HostSheet, read_sheets
from scoreform.engines.xform import FormNode, XForm
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError, did_you_mean
from scoreform.system.files import read_bytes

_EDGE = re.compile(r"(begin|end)[ _](?:group|repeat|lgroup|looped group|loop)\b")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class HostGroup:
    """A group or a repeat."""

    path: str
    first_row: int
    last_row: int

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Host:
    def __init__(self, path: Path, score_id: str, into: str | None) -> None:
        """Without `into`, the score must be in the form already."""
        if path.suffix.lower() != ".xlsx":
            cause = "A score can only be put into an .xlsx workbook."
            raise ScoreformError(Problem(cause, "Give the form as .xlsx.", path))
        self.path, self.score_id = path, score_id
        read = read_form(path, lambda survey: give_way(survey, path, score_id, into is not None))
        self.form: XForm = read.form
        self.xlsx = read_bytes(path, MAX_FORM_BYTES)
        sheets = read_sheets(self.xlsx)
        self.survey, self.choices = sheets["survey"], sheets["choices"]
        self.settings: HostSheet = sheets["settings"]
        for row, refused in read.refused.items():
            cause = f"ODK cannot run this row, which has {' and '.join(refused.values())}."
            fix = "Correct it. A form for another program, such as CHT, cannot take a score."
            raise self.problem(cause, fix, read.rows[row])
        self._rows: dict[str, int] = {}
        self.groups = list(self._read_groups())
        self.earlier = next((g for g in self.groups if g.name == group_of(score_id)), None)
        self.into = self._find(into)
        self._require_only_our_rows()

    def problem(self, cause: str, fix: str, row: int | None = None) -> ScoreformError:
        place = f"sheet {self.survey.title}, row {row}" if row else ""
        return ScoreformError(Problem(cause, fix, self.path, place=place))

    def _read_groups(self) -> Iterator[HostGroup]:
        root = "/".join(next(iter(self.form.paths)).split("/")[:2])
        names, disabled = self.survey.column("name"), self.survey.column("disabled")
        around = [(root, 0)]
        for row, kind in self.survey.column("type").items():
            if disabled.get(row, "").lower() in ("yes", "true", "true()"):
                continue
            edge, path = _EDGE.match(kind), f"{around[-1][0]}/{names.get(row, '')}"
            if edge and edge[1] == "end":
                yield HostGroup(*around.pop(), row)
                continue
            self._rows[path] = row
            around += [(path, row)] if edge else []

    def _find(self, into: str | None) -> HostGroup:
        theirs = [g for g in self.groups if "/score__" not in g.path and g.path in self.form.paths]
        held_in = self.earlier and self.earlier.path.rpartition("/")[0]
        if into is None:
            found = [group for group in theirs if group.path == held_in]
            if not found:
                cause = f"The score '{self.score_id}' is not in this form."
                raise self.problem(cause, "Put it there with: scoreform embed")
            return found[0]
        found = [group for group in theirs if group.path.endswith(f"/{into.strip('/')}")]
        if not found:
            add = "Add a begin_group row and an end_group row where the score belongs."
            fix = did_you_mean(into, (group.name for group in theirs)) if theirs else add
            raise self.problem(f"There is no group or repeat '{into}'.", fix)
        if found[1:]:
            paths = ", ".join(group.path.split("/", 2)[2] for group in found)
            raise self.problem(f"Several groups are called '{into}'.", f"Give one of: {paths}.")
        if self.earlier and held_in != found[0].path:
            cause = f"The score is in this form already, but not directly in '{into}'."
            first, last = self.earlier.first_row, self.earlier.last_row
            fix = f"Give that group, or first delete rows {first} to {last}."
            raise self.problem(cause, fix, first)
        return found[0]

    def _require_only_our_rows(self) -> None:
        """A row that someone added among the score's would be lost with them."""
        marks, ours = self.survey.column(MARK_COLUMN), self.earlier_rows
        for row in (row for row, _ in self.survey.rows if row in ours):
            if marks.get(row, "").partition(" ")[0] != self.score_id:
                cause = "This row stands among the score's rows, but scoreform did not write it."
                fix = f"Move it out of the group '{group_of(self.score_id)}', or delete the group."
                raise self.problem(cause, fix, row)

    @property
    def earlier_rows(self) -> range:
        return (
            range(self.earlier.first_row, self.earlier.last_row + 1) if self.earlier else range(0)
        )

    @property
    def earlier_choices(self) -> list[int]:
        marks = self.choices.column(MARK_COLUMN)
        return [row for row, mark in marks.items() if mark.partition(" ")[0] == self.score_id]

    @property
    def earlier_mapping(self) -> str:
        return self.survey.column(MAPPING_COLUMN).get(self.earlier_rows.start, "")

    @cached_property
    def edited_rows(self) -> list[str]:
        """The score's rows that are not as they were written."""
        edited = []
        for sheet, ours in (self.survey, self.earlier_rows), (self.choices, self.earlier_choices):
            marks = sheet.column(MARK_COLUMN)
            for row, cells in (each for each in sheet.rows if each[0] in ours):
                if not marks[row].endswith(checksum(c for c in cells if c != marks[row])):
                    edited.append(f"{sheet.title} row {row}")
        return edited

    def row_of(self, name: str) -> int | None:
        """Of one of the score's rows."""
        return next(
            (r for p, r in self._rows.items() if self.is_ours(p) and p.endswith(f"/{name}")), None
        )

    @property
    def other_scores(self) -> list[str]:
        marks = self.survey.column(MARK_COLUMN).values()
        return sorted({mark.partition(" ")[0] for mark in marks} - {self.score_id})

    @property
    def score_path(self) -> str:
        return f"{self.into.path}/{group_of(self.score_id)}"

    def is_ours(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self.score_path}/")

    @cached_property
    def nodes(self) -> Mapping[str, FormNode]:
        """The host's own, by path."""
        return {path: node for path, node in self.form.paths.items() if not self.is_ours(path)}

    @property
    def taken_names(self) -> set[str]:
        """With those that an earlier run avoided, so that a column of the export keeps its name."""
        prefix = prefix_of(self.score_id)
        ours = (node.name for path, node in self.form.paths.items() if self.is_ours(path))
        avoided = (name.removeprefix(prefix) for name in ours if name.startswith(prefix))
        root = self.into.path.split("/")[1]
        return {name.lower() for name in (*(n.name for n in self.nodes.values()), *avoided, root)}

    @property
    def at(self) -> int:
        """The score stays where an earlier run put it, since later rows may read its result."""
        return self.earlier.first_row if self.earlier else self.into.last_row

    def field(self, name: str) -> HostField:
        groups = {group.path for group in self.groups}
        fields = [node for path, node in self.nodes.items() if path not in groups]
        found = [node for node in fields if node.name == name]
        found = found or [node for node in fields if node.name.lower() == name.lower()]
        if not found:
            fix = did_you_mean(name, (node.name for node in fields))
            raise InvalidValueError(f"{self.path.name} has no field '{name}'.", fix)
        node = found[0]
        if found[1:] or sum(other.name == node.name for other in self.nodes.values()) > 1:
            cause = f"Several rows of {self.path.name} are called '{name}'."
            raise InvalidValueError(cause, "Rename all but one.")
        if not set(self.form.repeats_around(node.path)) <= set(self.repeats):
            cause = f"'{name}' is in a repeat that the score is not in, so it has many answers."
            fix = "Put the score into that repeat, or pick one answer with a calculate row."
            raise InvalidValueError(cause, fix)
        conditions = self.survey.column("relevant")
        own_way = (n for n in self.form.way_to(node.path) if n not in self.way)
        tests = (conditions.get(self._rows.get(n.path, 0), "") for n in own_way)
        return HostField(node, tuple(t.translate(_STRAIGHT_QUOTES) for t in tests if t))

    def require_asked_before(self, source: HostField) -> None:
        """Or the result would change after the worker has read it."""
        around = {node.path for node in behind([self.into.path], self.nodes)} - {source.node.path}
        for node in behind([source.node.path], self.nodes):
            if (
                node.is_question
                and node.path not in around
                and self._rows.get(node.path, 0) > self.at
            ):
                own = "" if node is source.node else f", on which '{source.name}' depends,"
                cause = f"'{node.name}'{own} is asked after the score's result is shown."
                raise InvalidValueError(cause, "Move it up, or put the score into a later group.")

    def behind_score(self, sources: Iterable[str]) -> list[FormNode]:
        return behind([self.into.path, *sources], self.nodes)

    @property
    def way(self) -> list[FormNode]:
        """The groups around the score."""
        return self.form.way_to(self.into.path)

    @property
    def repeats(self) -> list[str]:
        return self.form.repeats_around(self.into.path)
