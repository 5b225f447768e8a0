"""Moving the work on to the latest version of the library score that it builds on."""

import re

from scoreform.adapting.upgrading import upgrade
from scoreform.definition.adaptations.applying import lineage
from scoreform.definition.document import to_yaml
from scoreform.definition.library import in_library
from scoreform.formats.xlsx import archive
from scoreform.system.errors import Problem, ScoreformError
from scoreform.web.opening import Folder, read_upload
from scoreform.web.saving import Work
from scoreform.web.session import EditSession
from scoreform.web.sessions import Sessions
from scoreform.web.versions import next_version


def upgraded(session: EditSession, sessions: Sessions) -> EditSession:
    """A new session. The old one stays as it is, for as long as its version is in use."""
    state = session.state
    if any(not place.endswith((":texts", "version:new")) for place in state.problems):
        raise ScoreformError(Problem("First correct what is listed under “Download”."))
    own = [each.score for each in lineage(state.release.definition) if not in_library(each)]
    first = own[0]
    name = f"{first.id}@{first.version}"
    is_used = bool(own[1:]) or name in state.issued
    # Where no version follows by counting, the page asks for one afterwards.
    version = (is_used and next_version(first.id, [name, *state.issued])) or first.version
    folder = Folder()
    try:
        file = folder.path / f"{first.id}.yaml"
        folder.hold({**state.revision.files, file.name: _in_lines(state.revision.files[file.name])})
        moved = upgrade(file, version=version)
        files = {**state.revision.files, file.name: file.read_bytes()}
    except ScoreformError as error:
        raise ScoreformError(*(_in_the_way(session, p) for p in error.problems)) from None
    finally:
        folder.remove()
    work = Work(issued=state.issued, attached=state.attached, ticks=state.ticks)
    new = sessions.begin("", [("upgraded.zip", archive(files))], work)
    new.news = (*moved.diff.warnings, *map(str, moved.diff.changes))
    new.save()
    return new


def _in_lines(content: bytes) -> bytes:
    """`upgrade` rewrites lines, so a file that is written in braces is laid out anew."""
    if re.search(rb"(?m)^adapts *:", content):
        return content
    return to_yaml(read_upload("", content).data).encode()


def _in_the_way(session: EditSession, problem: Problem) -> Problem:
    row = session.boxes.row_at(problem.place)
    cause = f"Your change to “{row.title if row else problem.place}” does not fit the new version."
    fix = "Put back what it was, move on, and then decide whether to change it again."
    return Problem(f"{cause} {problem.cause}", fix)
