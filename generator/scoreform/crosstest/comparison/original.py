"""The form that an edited one began as, in every language that there are texts for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, permutations

from scoreform.crosstest.entering import has_first_layout
from scoreform.engines.xform import XForm
from scoreform.i18n.localised import LocalisedScore, fingerprint
from scoreform.i18n.translation import Translation, available_languages
from scoreform.program import fields
from scoreform.releasing.release import Release, prepare

_MOST_BUILDS_TRIED = 400
"""Every choice and order of five languages."""


@dataclass(frozen=True)
class Original:
    release: Release
    """In the languages that the edited form was built in."""
    localisations: tuple[LocalisedScore, ...]
    """Those of `release`, then the others."""
    form: XForm
    """With the texts of all `localisations`, and the fingerprint of `release`."""


def stamp_of(form: XForm) -> str:
    """The fingerprint that it stores. Empty if that is not a fixed text."""
    node = form.nodes.get(fields.FINGERPRINT)
    stamp = node and re.fullmatch(r"""['"](\w+)['"]""", node.written("calculate"))
    return stamp[1] if stamp else ""


def original_of(form: XForm, asked: Release) -> Original:
    # The workers have no use for openpyxl.
    from scoreform.crosstest.comparison.first_layout import first_rows
    from scoreform.targets.xlsform.forms import score_form

    definition = asked.definition
    known = {
        code: Translation(definition, code).localised() for code in available_languages(definition)
    }
    known |= {localised.language: localised for localised in asked.localisations}
    codes = _languages_built(form, asked, list(known.values()))
    release = prepare(definition, codes) if codes else asked

    approval = release.localisations[0].approval
    in_order = dict.fromkeys([*(localised.language for localised in release.localisations), *known])
    localisations = tuple(replace(known[code], approval=approval) for code in in_order)
    is_first = has_first_layout(form, definition.program)
    built = score_form(localisations, first_rows(localisations) if is_first else ())
    xml = built.xml.replace(fingerprint(localisations), release.fingerprint)
    return Original(release, localisations, XForm.parse(xml, f"{built.form_id}.xlsx"))


def _languages_built(form: XForm, asked: Release, known: Sequence[LocalisedScore]) -> list[str]:
    """Those that give the form's fingerprint, or else those that it has now."""
    named = {localised.form_language: localised for localised in known}
    present = tuple(named[name] for name in form.languages if name in named)
    others = (permutations(known, count + 1) for count in range(len(known)))
    builds = islice(chain([present, asked.localisations], *others), _MOST_BUILDS_TRIED)
    stamp = stamp_of(form)
    build = next((each for each in builds if stamp and fingerprint(each) == stamp), present)
    return [localised.language for localised in build]
