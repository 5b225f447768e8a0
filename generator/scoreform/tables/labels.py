"""The labels of a score's own forms, which head the columns of KoboToolbox's usual export."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

from scoreform.definition.loading import Definition
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.store import TranslationStore
from scoreform.i18n.translation import Translation
from scoreform.i18n.words import Words
from scoreform.logic.compile import compile_logic
from scoreform.system.errors import ScoreformError
from scoreform.targets.xlsform.follow_up import follow_up_rows
from scoreform.targets.xlsform.labels import LabelRenderer
from scoreform.targets.xlsform.programme import programme_rows
from scoreform.targets.xlsform.questions import question_screens


@dataclass
class _Meanings:
    fields: set[str] = field(default_factory=set)
    choices: dict[str, set[str]] = field(default_factory=dict)


class FormLabels:
    """In every language that the form can be built in. A label with two meanings has none."""

    def __init__(self, definition: Definition) -> None:
        program = definition.program
        rows = chain(
            question_screens(program, compile_logic(program)),
            *programme_rows(program).values(),
            follow_up_rows(program),
        )
        # The form's working fields, such as the box for a typed ID, have `__` in their names.
        asked = [row for row in rows if "__" not in row.name.removesuffix("__missing")]
        self._labels: dict[str, _Meanings] = {}
        for localised in _translations(definition):
            renderer = LabelRenderer(localised, Words(localised))
            for row in asked:
                if not row.label or row.type == "begin_group":
                    continue
                meanings = self._labels.setdefault(_plain(row.label(renderer)), _Meanings())
                meanings.fields.add(row.name)
                for code, choice in row.choices.items():
                    written = choice(renderer) or code
                    for spelling in written, re.sub(r"\\(?=[*_#])|\u200b", "", written):
                        meanings.choices.setdefault(spelling.strip().lower(), set()).add(code)

    def meaning_of(self, heading: str) -> tuple[str, Mapping[str, str]] | None:
        """The field that has this label, and the code for each label of its choices."""
        meanings = self._labels.get(_plain(heading))
        if not meanings or len(meanings.fields) > 1 or not heading.strip():
            return None
        codes = {label: min(found) for label, found in meanings.choices.items() if len(found) == 1}
        return min(meanings.fields), codes


def _translations(definition: Definition) -> Iterator[LocalisedScore]:
    for language in {definition.score.language, *TranslationStore.of(definition).languages()}:
        # No form can have been built in a language whose translation is unfinished.
        with suppress(ScoreformError):
            yield Translation(definition, language).localised()


def _plain(label: str | None) -> str:
    """Without the form's markup."""
    text = unicodedata.normalize("NFKC", label or "").casefold()
    return " ".join(re.sub(r"[\\*\u200b]", "", text).split())
