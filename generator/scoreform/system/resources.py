"""Where the package's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds these folders inside the package; a checkout holds them at its root.
_ROOT = _PACKAGE if (_PACKAGE / "scores").is_dir() else _PACKAGE.parents[1]

SCORES = _ROOT / "scores"
TEMPLATES = _ROOT / "templates"


def cache_folder() -> Path:
    """For what can be made again."""
    from platformdirs import user_cache_path

    return user_cache_path("scoreform", appauthor=False)
