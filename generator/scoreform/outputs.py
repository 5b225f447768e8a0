"""The names that `bundle` imports. They are defined in `files`."""

from scoreform.files import MANIFEST, digest, install

__all__ = ["MANIFEST", "digest", "install"]
