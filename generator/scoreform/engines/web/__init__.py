"""ODK Web Forms and Enketo. They run in Node, behind the drivers in this folder."""

from scoreform.engines.web.record import open_in_enketo, open_in_web_forms

__all__ = ["open_in_enketo", "open_in_web_forms"]
