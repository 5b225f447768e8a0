"""Every score that is open on the page, or saved from an earlier day."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from threading import Lock

from scoreform.system.errors import ScoreformError
from scoreform.web.opening import Folder, from_library, from_upload
from scoreform.web.saving import SavedWork, Work, is_key
from scoreform.web.session import EditSession

Uploads = Iterable[tuple[str, bytes]]


class Sessions:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._open: dict[str, EditSession] = {}
        self._lock = Lock()

    def begin(self, library: str, uploads: Uploads, work: Work | None = None) -> EditSession:
        """With a library score, or else with uploaded files."""
        return self._opened(SavedWork(self.folder / token_hex(8)), library, uploads, work)

    def find(self, key: str) -> EditSession | None:
        if session := self._open.get(key):
            session.catch_up()
            return session
        saved = SavedWork(self.folder / key)
        with self._lock:  # Several tabs may ask for it at once.
            if is_key(key) and key not in self._open and (work := saved.read()):
                self._opened(
                    saved, work.library, [] if work.library else [saved.opened_zip()], work
                )
        return self._open.get(key)

    def remove(self, key: str) -> None:
        if is_key(key):
            self._open.pop(key, None)
            SavedWork(self.folder / key).remove()

    def listed(self) -> Iterator[tuple[str, tuple[str, ...], datetime]]:
        """The key, the summary and the time of all saved work."""
        for saved in SavedWork.all_in(self.folder):
            try:
                work = saved.read() or Work()
            except ScoreformError:
                work = Work(summary=("Saved work that cannot be read",))
            yield saved.key, work.summary, saved.time

    def _opened(
        self, saved: SavedWork, library: str, uploads: Uploads, work: Work | None
    ) -> EditSession:
        folder = Folder()
        try:
            opened = from_library(library) if library else from_upload(uploads, folder)
            session = self._open[saved.key] = EditSession(*opened, folder, saved, work)
        except ScoreformError:
            folder.remove()
            raise
        return session
