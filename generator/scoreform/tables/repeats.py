"""An export with repeats has a table for each. An entry's row is joined to the rows around it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import polars as pl

from scoreform.program.fields import FINGERPRINT
from scoreform.system.errors import did_you_mean
from scoreform.tables.table import EMBEDDED, Table, field_names, not_read, refuse, unique_names

LINKS = {"PARENT_KEY": "KEY", "_parent_index": "_index"}
"""An entry's column and the column of its parent that it points to, in Central and in Kobo."""
_KOBO_PARENT = "_parent_table_name"
_AGAIN = "Export the whole form again, and give that file as it comes."


def entries_with_parents(
    tables: Mapping[str, Table], expected: Collection[str], chosen: str | None
) -> Table:
    """The table that is `chosen`, or that fits best, with its parents' columns after its own."""
    path = next(iter(tables.values())).path
    if chosen and chosen not in tables:
        refuse(path, f"It has no table '{chosen}'.", did_you_mean(chosen, tables))
    records = {name for table in tables.values() if not _link(table) for name in _names(table)}

    def fit(table: Table) -> tuple[bool, bool, int, bool]:
        """A repeat is meant if it holds the score, or adds something that its records lack."""
        own = _names(table)
        return (
            any(name.startswith(EMBEDDED) for name in own.intersection(expected)),
            any(name.endswith(FINGERPRINT) for name in own),
            len((own | records if _link(table) else own).intersection(expected)),
            not _link(table),
        )

    most = max(map(fit, tables.values()))
    best = [chosen] if chosen else [name for name, table in tables.items() if fit(table) == most]
    if len(best) > 1:
        cause = f"Several tables in it could be meant: {', '.join(best)}."
        refuse(path, cause, "Name one with 'sheet:' in a mapping file.")
    table = _with_parents(best[0], tables)
    others = [name for name in tables if name != best[0] and not _link(tables[name])]
    if chosen or _link(tables[best[0]]):
        return table
    return replace(table, notes=(*table.notes, *(not_read(name) for name in others)))


def _names(table: Table) -> set[str]:
    return {name for heading in table.header for name in field_names(heading)}


def _link(table: Table) -> str | None:
    return next((link for link in LINKS if link in table.header), None)


def _with_parents(name: str, tables: Mapping[str, Table]) -> Table:
    table, others = tables[name], {other: t for other, t in tables.items() if other != name}
    if not (link := _link(table)):
        return table
    key = LINKS[link]
    parent = _with_parents(_parent_name(table, link, others), others)
    keys = parent.collect(parent.frame.select(key))
    orphans = table.frame.select(link).join(keys.lazy(), left_on=link, right_on=key, how="anti")
    if keys.is_duplicated().any() or len(table.collect(orphans.head(1))):
        refuse(table.path, f"Some rows of {name} belong to no record, or to several.", _AGAIN)

    theirs = [f"parent-{h}" if h in table.header else h for h in parent.header]
    columns = unique_names([*table.header, *theirs])[len(table.header) :]
    renamed = dict(zip(parent.frame.collect_schema(), columns, strict=True))
    frame = table.frame.join(
        parent.frame.rename(renamed),
        left_on=link,
        right_on=renamed[key],
        how="left",
        coalesce=False,
        maintain_order="left",
    )
    return replace(
        table,
        frame=frame,
        unchecked=None,
        header=(*table.header, *theirs),
        numeric=(*table.numeric, *(len(table.header) + place for place in parent.numeric)),
        parents_from=(len(table.header), *(len(table.header) + n for n in parent.parents_from)),
    )


def _parent_name(table: Table, link: str, others: Mapping[str, Table]) -> str:
    """Kobo names the parent's sheet. Central's keys hold the way to it, as in `uuid:1/room[2]`."""
    key = LINKS[link]
    keyed = {name: other for name, other in others.items() if key in other.header}
    if _KOBO_PARENT in table.header:
        found = [name for name in keyed if name == _first(table, _KOBO_PARENT)]
    else:
        way = _way(_first(table, link))
        found = [name for name in keyed if way and _way(_first(keyed[name], key)) == way]
    found = found or [name for name, other in keyed.items() if link not in other.header]
    if len(found) != 1:
        refuse(
            table.path, "The table of the records that its entries belong to is missing.", _AGAIN
        )
    return found[0]


def _first(table: Table, column: str) -> str:
    return next(iter(table.collect(table.frame.select(pl.col(column)).head(1))[column]), None) or ""


def _way(key: str) -> str:
    return re.sub(r"^[^/]*|\[\d+\]", "", key)
