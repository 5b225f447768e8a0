"""The first version of an edited submission, which holds what the worker was told.

An edit on Central runs the latest form, so it can rewrite the result and the fingerprint.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import eq
from xml.etree import ElementTree

from scoreform.central.connection import Project
from scoreform.program.fields import SENT

KEY, PARENT_KEY = "KEY", "PARENT_KEY"

Row = Mapping[str, str]
"""Cells by their headings in Central's export."""
Rows = Mapping[str, Row]
"""Rows by their `KEY`. That of an entry in a repeat is like `uuid:1/house/member[2]`."""

_NOT_FIELDS = {
    *("SubmissionDate", "SubmitterID", "SubmitterName", "AttachmentsPresent", KEY, PARENT_KEY),
    *("AttachmentsExpected", "Status", "ReviewState", "DeviceID", "Edits", "FormVersion"),
}
_META_OR_POINT = re.compile("^meta-|-(Latitude|Longitude|Altitude|Accuracy)$")


def submission_of(key: str) -> str:
    return key.partition("/")[0]


def first_versions(project: Project, form_id: str, latest: Rows) -> Rows:
    """The same rows as the phone sent them. `latest` has every row of the edited submissions."""
    here = "forms", form_id

    @cache
    def repeats(version: str) -> set[str]:
        fields = project.fields(form_id, version)
        return {path for path, kind in fields.items() if kind == "repeat"}

    first: dict[str, Row] = {}
    for key, row in latest.items():
        if PARENT_KEY not in row:
            # A submission keeps its first version's id as its key, and its form's version.
            xml = project.xml(*here, "submissions", key, "versions", key)
            first |= _rows(ElementTree.fromstring(xml), key, "", repeats(row["FormVersion"]))
    return _of_the_same_people(first, latest)


def first_columns(header: Iterable[str]) -> dict[str, str]:
    """The heading of each field's first value, by the heading of its latest."""
    names = {
        heading: heading.rpartition("-")[2]
        for heading in header
        if heading not in _NOT_FIELDS and not _META_OR_POINT.search(heading)
    }
    uses = Counter(names.values())
    return {
        heading: SENT + (name if uses[name] == 1 else heading.replace("-", "__"))
        for heading, name in names.items()
    }


def _rows(entry: ElementTree.Element, key: str, path: str, repeats: Collection[str]) -> Rows:
    """A submission, or an entry in a repeat, laid out as Central exports it."""
    row: dict[str, str] = {}
    rows: dict[str, Row] = {key: row}
    counts = Counter[str]()
    for steps, node in _leaves(entry, path, repeats):
        inner = steps.removeprefix(f"{path}/")
        if steps in repeats:
            counts[inner] += 1
            rows |= _rows(node, f"{key}/{inner}[{counts[inner]}]", steps, repeats)
        else:
            row[inner.replace("/", "-")] = node.text or ""
    return rows


def _leaves(
    parent: ElementTree.Element, above: str, repeats: Collection[str]
) -> Iterator[tuple[str, ElementTree.Element]]:
    for node in parent:
        path = f"{above}/{node.tag.rpartition('}')[2]}"
        if len(node) and path not in repeats:
            yield from _leaves(node, path, repeats)
        else:
            yield path, node


def _of_the_same_people(first: Rows, latest: Rows) -> Rows:
    """Entries have only their places. Leave out a repeat in which an edit changed those."""
    before, after = _by_repeat(first), _by_repeat(latest)
    kept = {key: row for key, row in first.items() if key == submission_of(key)}
    for repeat in sorted(after, key=len):  # A repeat comes before those inside it.
        keys = after[repeat]
        if keys == before[repeat] and latest[keys[0]][PARENT_KEY] in kept:
            entries = [first[key] for key in keys]
            if all(_is_closest(latest[key], first[key], entries) for key in keys):
                kept |= zip(keys, entries, strict=True)
    return kept


def _by_repeat(rows: Rows) -> defaultdict[str, list[str]]:
    keys = defaultdict(list)
    for key in rows:
        if key != submission_of(key):
            keys[key.rpartition("[")[0]].append(key)
    return keys


def _is_closest(row: Row, own: Row, entries: Sequence[Row]) -> bool:
    def likeness(entry: Row) -> int:
        return sum(map(eq, row.values(), (entry.get(heading, "") for heading in row)))

    return likeness(own) == max(map(likeness, entries))
