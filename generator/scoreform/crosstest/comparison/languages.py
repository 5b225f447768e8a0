"""Which of our languages each of a form's is: by its code, its name and the texts that it holds."""

import re

from scoreform.crosstest.comparison.findings import Pair
from scoreform.crosstest.screens import as_read
from scoreform.i18n.localised import LocalisedScore


def match_languages(pair: Pair) -> None:
    for language in pair.form.languages or [""]:
        if localised := _edition_of(language, pair):
            pair.found.languages[language] = localised.language
            if language and language != localised.form_language:
                pair.found.caveats.append(
                    f"the name of the language '{language}', "
                    f"which was compared as {localised.form_language}"
                )
        else:
            pair.found.caveats.append(
                f"all the words in '{language}', for which there is no complete translation"
            )
    default = pair.form.default_language
    if pair.found.languages.get(default) != pair.original.localisations[0].language:
        pair.found.caveats.append(f"the default language, which is now '{default}'")


def _edition_of(language: str, pair: Pair) -> LocalisedScore | None:
    localisations = pair.original.localisations
    coded = re.fullmatch(r"(.*?)\s*\(\s*([a-z]{2,3}(?:[-_]\w+)*)\s*\)", language, re.IGNORECASE)
    name, code = (coded[1], coded[2].replace("_", "-")) if coded else (language, "")
    by_name = [e for e in localisations if name.casefold() in _names(e)]
    by_code = [e for e in localisations if e.language.casefold() == code.casefold()]
    by_code = by_code or [
        e for e in localisations if _without_region(e.language) == _without_region(code)
    ]
    claimed = next(iter(by_code or by_name), None)

    shares = {e.language: _share_of_texts(language, e, pair) for e in localisations}
    closest = max([*by_code, *by_name, *localisations], key=lambda e: shares[e.language])
    held = closest if shares[closest.language] > 0.5 else None

    signs = {_without_region(e.language) for e in (*by_name[:1], claimed, held) if e}
    if claimed and len(signs | {_without_region(code or claimed.language)}) > 1:
        right = (held or by_name[0]).form_language
        cause = f"The language '{language}' has the {'texts' if held else 'name'} of {right}."
        pair.refuse("", cause, f"Call it '{right}' in the column headings, or restore its texts.")
    is_only_one = not code and len(pair.form.languages) < 2
    return held or claimed or (localisations[0] if is_only_one else None)


def _names(localised: LocalisedScore) -> tuple[str, str]:
    return localised.language_name.casefold(), localised.language.casefold()


def _without_region(code: str) -> str:
    return code.partition("-")[0].casefold()


def _share_of_texts(language: str, localised: LocalisedScore, pair: Pair) -> float:
    """How many of the edition's texts stand in their own places."""
    same = [
        as_read(pair.form.nodes[name].text(cell, language)) == as_read(text)
        for name in pair.shared
        for cell, texts in pair.built.nodes[name].texts.items()
        if (text := texts.get(localised.form_language))
    ]
    return sum(same) / len(same) if same else 0
