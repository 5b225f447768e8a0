"""The files that go to the phone with a form: pictures, sound and lists of facilities."""

from dataclasses import dataclass, field
from pathlib import PurePath

IMAGE_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg"}
AUDIO_TYPES = {".mp3": "audio/mpeg", ".m4a": "audio/mp4", ".ogg": "audio/ogg", ".wav": "audio/wav"}
LIST_TYPES = {".csv": "text/csv"}


@dataclass(frozen=True)
class Media:
    name: str
    """The file's name with a digest of its content, as in `cough-3fa2b1c4d5e60718.png`."""
    content: bytes = field(default=b"", repr=False, compare=False)
    """Empty if a resolved definition lacks its files. It then scores, but cannot be built."""

    @property
    def media_type(self) -> str:
        return (IMAGE_TYPES | AUDIO_TYPES | LIST_TYPES)[PurePath(self.name).suffix]


def media_folder(form_id: str) -> str:
    """Where ODK Collect looks for the files of a form that is copied to the phone."""
    return f"{form_id}-media"
