"""Reading and writing users' files. A write is whole or absent, and destroys nobody's work.

- `write_file` makes a file that is the user's from then on, such as a new definition.
- `Output` is a file that the same command may replace later, until someone edits it.
- `install` does the same for a folder of files, all or none. `check_folder` asks in advance.
- `editing` changes a user's own files on purpose, one run at a time.
"""

from scoreform.system.files.folders import check_folder, install
from scoreform.system.files.manifest import MANIFEST, digest, with_manifest
from scoreform.system.files.reading import ZIP_DAMAGE, explaining_os_errors, read_bytes, read_text
from scoreform.system.files.writing import Output, editing, write_file

__all__ = [
    "MANIFEST",
    "ZIP_DAMAGE",
    "Output",
    "check_folder",
    "digest",
    "editing",
    "explaining_os_errors",
    "install",
    "read_bytes",
    "read_text",
    "with_manifest",
    "write_file",
]
