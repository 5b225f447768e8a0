"""Which of the score's languages goes into each of the host's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from babel import Locale, UnknownLocaleError

from scoreform.definition.loading import Definition
from scoreform.embedding.host import Host
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.store import TranslationStore, language_code
from scoreform.i18n.translation import Translation
from scoreform.releasing.release import Release, prepare

UNNAMED = "default"
"""What pyxform calls the language of a column that names none."""


class Languages(NamedTuple):
    release: Release
    by_host_name: Mapping[str, LocalisedScore]
    lacking: Sequence[str]
    """The host's languages in which the score speaks its first language."""
    are_added: bool
    """Whether the release has languages that were neither listed nor asked for."""


def match_languages(definition: Definition, host: Host, chosen: Sequence[str] | None) -> Languages:
    """The score's listed languages stay in the release, which so keeps its fingerprint."""
    settings = host.settings.column("default_language").values()
    names = host.form.languages or [next(iter(settings), UNNAMED)]
    score = definition.score
    codes = [language_code(code) for code in chosen or score.languages or [score.language]]
    others = [score.language, *TranslationStore.of(definition).languages()]
    found: dict[str, str] = {}
    for name in names:
        fitting = _fitting(name, [*codes, *others])
        ready = (c for c in fitting if c in codes or not Translation(definition, c).problems)
        if code := next(ready, None):
            found[name] = code
    release = prepare(definition, [*codes, *found.values()])
    by_code = {localised.language: localised for localised in release.localisations}
    by_name = {name: by_code[found.get(name, codes[0])] for name in names}
    lacking = [name for name in names if name not in found and name != UNNAMED]
    return Languages(release, by_name, lacking, not by_code.keys() <= set(codes))


def _fitting(name: str, codes: Sequence[str]) -> Iterator[str]:
    """Best first. `French (fr)`, `fr-CM`, `French` and `Français` are all fr."""
    coded = re.fullmatch(r".*\(\s*([\w-]+)\s*\)", name)
    written = (coded[1] if coded else name).replace("_", "-").casefold()
    yield from (code for code in codes if code.casefold() == written)
    yield from (code for code in codes if _base(code) == _base(written))
    spelt = name.partition("(")[0].strip().casefold()
    yield from (code for code in codes if spelt in _names(_base(code)))


def _base(code: str) -> str:
    return code.partition("-")[0]


def _names(code: str) -> set[str]:
    with suppress(UnknownLocaleError, ValueError):
        locale = Locale.parse(code)
        return {(name or "").casefold() for name in (locale.english_name, locale.language_name)}
    return set()
