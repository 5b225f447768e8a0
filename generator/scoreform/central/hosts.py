"""A programme's own form, into which `embed` has put a score."""

from io import BytesIO
from pathlib import Path

from scoreform.central import xform
from scoreform.crosstest.form_file import read_form
from scoreform.crosstest.run import CrossTest
from scoreform.definition.library import ScoreLike
from scoreform.engines.attachments import beside
from scoreform.program.media import Media
from scoreform.releasing.release import Release
from scoreform.system.progress import Progress
from scoreform.targets.xlsform.rows import Form


def tested_host(
    score: ScoreLike, path: Path, progress: Progress
) -> tuple[Release, Form, CrossTest]:
    """Raises unless the file holds this score as it is now, and passes the cross-test."""
    from pyxform.xls2xform import convert

    from scoreform.embedding.command import checked

    host = checked(score, path, progress=progress)
    wanted = xform.files_of(host.xml)
    files = dict(beside(path, sorted(wanted))) | dict(host.attachments)
    if xform.ITEMSETS in wanted:  # Central makes it only from a spreadsheet.
        choices = convert(BytesIO(host.xlsx), validate=False, file_type=".xlsx").itemsets
        files |= {xform.ITEMSETS: choices.encode()} if choices else {}
    # The author may not have raised the version, and a submission's should tell the score's.
    version = "-".join([xform.version_of(host.xml) or "1", host.release.fingerprint])
    media = tuple(Media(name, content) for name, content in files.items())
    form = Form(xform.id_of(host.xml), host.xlsx, xform.with_version(host.xml, version), media)
    return host.release, form, host.crosstest


def host_id(form: Path | str) -> str:
    """Central allows no id that ends in .xlsx, so a file cannot be taken for an id."""
    if Path(form).suffix.lower() != ".xlsx":
        return str(form)
    return xform.id_of(read_form(Path(form)).form.xml)
