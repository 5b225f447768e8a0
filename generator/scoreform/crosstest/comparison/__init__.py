"""An edited form beside the built one, row by row: what running it on an engine cannot show."""

from scoreform.crosstest.comparison.findings import FormComparison, Pair
from scoreform.crosstest.comparison.languages import match_languages
from scoreform.crosstest.comparison.original import Original, original_of
from scoreform.crosstest.comparison.rows import compare_rows, require_rows
from scoreform.crosstest.comparison.wording import compare_wording
from scoreform.crosstest.form_file import FormFile
from scoreform.engines.protocol import Watch

__all__ = ["FormComparison", "Original", "compare", "original_of"]


def compare(theirs: FormFile, original: Original, watch: Watch) -> FormComparison:
    """Raises `ScoreformError` for edits that certainly change a meaning.

    `watch` holds the rows that the engine will be asked about.
    """
    pair = Pair(theirs, original)
    require_rows(pair)
    match_languages(pair)
    # After a lost row or a wrong language, all that follows would only repeat the fault.
    pair.raise_problems()
    compare_rows(pair, watch)
    compare_wording(pair)
    pair.raise_problems()
    return pair.found
