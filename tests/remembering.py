"""Work that many tests ask for is done once a run: loading a score, its cases, its XForm.

Only what cannot change during a run is remembered. A file that a test writes is read each time.
"""

from functools import cache, lru_cache
from pathlib import Path

from scoreform.cases import plan
from scoreform.definition import library
from scoreform.system.resources import SCORES
from scoreform.targets.xlsform import rows

_UNCHANGING = SCORES, Path(__file__).parent
_load, _read_document, _plan_for = library._load, library.read_document, plan.plan_for
_read_once = cache(_read_document)
_definitions, _plans = {}, {}


def _is_unchanging(file):
    """A document with no path can name no files but the library's."""
    return isinstance(file, str) or any(map(file.is_relative_to, _UNCHANGING))


def read_document(path):
    return (_read_once if _is_unchanging(path) else _read_document)(path)


def load(document, later):
    if not _is_unchanging(document.file):
        return _load(document, later)
    if (key := (repr(document), len(later))) not in _definitions:
        _definitions[key] = _load(document, later)
    return _definitions[key]


def plan_for(program, exhaustive=False):
    # The program is kept beside its plan, so that no other gets its id.
    if (key := (id(program), exhaustive)) not in _plans:
        _plans[key] = program, _plan_for(program, exhaustive)
    return _plans[key][1]


def install():
    """Before anything else imports these functions."""
    library._load, library.read_document, plan.plan_for = load, read_document, plan_for
    rows.to_xform = lru_cache(32)(rows.to_xform)
