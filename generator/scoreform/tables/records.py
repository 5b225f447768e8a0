"""Which rows are real records, and what became of them on a server."""

import polars as pl

from scoreform.tables import cells
from scoreform.tables.columns import Register
from scoreform.tables.repeats import LINKS
from scoreform.tables.table import EMBEDDED, refuse

_REVIEW_STATES = "ReviewState", "_validation_status", "_submission__validation_status"
_REJECTED = "rejected", "validation_status_not_approved", "not approved"


def is_rejected(register: Register) -> pl.Expr:
    """Central's "rejected", or Kobo's "not approved"."""
    columns = list(filter(register.has, _REVIEW_STATES)) if register.is_export else []
    if not columns and any(map(register.has, LINKS)):
        cause = "These are a repeat's entries, without the records that say which were rejected."
        refuse(register.table.path, cause, "Give the whole export: the zip file, or every sheet.")
    found = (cells.tidy(register.text(column)).is_in(_REJECTED) for column in columns)
    return pl.any_horizontal(False, *found).fill_null(False)


def is_unscreened(register: Register) -> pl.Expr:
    """The host form passed over this person, or had no score yet."""
    if not register.headings.embedded:
        return pl.lit(False)
    # Central gives a status to a record that it could not read, whose cells are empty too.
    is_unread = pl.col("Status") != "" if "Status" in register.table.header else pl.lit(False)
    is_blank = cells.is_blank(register.text(EMBEDDED + register.headings.embedded))
    return is_blank & ~is_unread.fill_null(False)


def is_edited(register: Register) -> pl.Expr:
    """Central counts a record's edits. Kobo gives an edited record a new ID."""
    signs = []
    if register.headings.is_central and register.has("Edits"):
        signs.append(register.number("Edits").value > 0)
    if register.headings.is_kobo and register.has("deprecatedID"):
        signs.append(~cells.is_blank(register.text("deprecatedID")))
    if register.has("rootUuid") and register.has("_uuid"):
        first = register.text("rootUuid").str.strip_prefix("uuid:").replace("", None)
        signs.append(first != register.text("_uuid"))
    return pl.any_horizontal(False, *signs).fill_null(False)


def is_rewritten(register: Register) -> pl.Expr:
    """An edit runs the latest form. Without the first version, what was shown is not known."""
    return is_edited(register) & ~register.has_first_version
