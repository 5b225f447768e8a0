"""The routes of the step that checks a score on a register."""

from dataclasses import replace
from pathlib import Path

from flask.typing import ResponseReturnValue as Answer

from scoreform.formats.xlsx import workbook
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.reporting.command import PAGE, WORKBOOK, page
from scoreform.reporting.monthly import MonthlyReport
from scoreform.reporting.tables import sheets
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables.mapping import read_mapping
from scoreform.tables.source import TableSource
from scoreform.web.answering import after, refused, sent, uploads
from scoreform.web.matching import LAB, REGISTER, Matching
from scoreform.web.monthly import NEEDS_TEST, WANTED
from scoreform.web.opening import last_name, read_upload
from scoreform.web.session import MAPPING_OF, EditSession
from scoreform.web.uploaded import UploadedTable

_OWN_BOXES = "prevalence", "cutoff:", "which-", NEEDS_TEST, WANTED


def upload(session: EditSession) -> Answer:
    """Add or remove a file. The others stay."""
    asked, score = sent(), session.boxes.opened
    expected = {
        REGISTER: [*score.program.questions, fields.LAB_RESULT, fields.CLIENT_ID, VISIT_DATE],
        LAB: [fields.LAB_RESULT, fields.CLIENT_ID],
    }

    def changed(matching: Matching) -> Matching:
        for role, saved_as in MAPPING_OF.items():
            table, given = matching.tables.get(role), uploads(f"{role}-mapping")
            for name, content in given:
                read_mapping(read_upload(last_name(name), content))
                session.attach(saved_as, content.decode("utf-8-sig"))
            if is_afresh := asked.get("afresh") == role:
                session.attach(saved_as, None)
            mapping = session.state.attached.get(saved_as, "")
            if table and (given or is_afresh):
                matching = matching.with_table(role, table.with_mapping(mapping))
            for name, content in uploads(role):
                source = TableSource(Path(last_name(name)), content)
                table = UploadedTable(source, score, expected[role], mapping)
                matching = matching.with_table(role, table)
            if asked.get("remove") == role:
                matching = matching.with_table(role, None)
        return matching

    return after(session, "register", lambda: session.match(changed))


def match(session: EditSession) -> Answer:
    asked = sent()

    def changed(matching: Matching) -> Matching:
        matched = session.matched(session.state)
        rows = list(matched.rows) if matched else []
        shown = {control.name: control.value for row in rows for control in row.controls}
        # A control that was left as it was goes on following its default.
        new = {n: value for n, value in asked.items() if shown.get(n, value) != value}
        new |= {n: value for n, value in asked.items() if n.startswith(_OWN_BOXES)}
        for row in rows:
            if row.column.name == asked.get("accept"):
                new = row.suggestions | new
        return replace(matching, chosen={**matching.chosen, **new})

    return after(session, "register", lambda: session.match(changed))


def monthly(session: EditSession) -> Answer:
    counts = session.counted(session.state, can_wait=True)
    if not isinstance(counts, MonthlyReport):
        error = ScoreformError(Problem("There are no counts to download yet."))
        return refused(session, "monthly", error)
    is_page = sent().get("file") == PAGE
    content, name = (
        (page(counts).encode(), PAGE) if is_page else (workbook(sheets(counts)), WORKBOOK)
    )
    saved_as = f'attachment; filename="{counts.about.id}-{name}"'
    return content, {"Content-Type": "application/octet-stream", "Content-Disposition": saved_as}


ROUTES = upload, match, monthly
"""Each takes what is posted to `/score/<key>/<its name>`."""
