"""Whether each row is still there, and still asks and stores what it did."""

from collections.abc import Iterator

from scoreform.crosstest.comparison.findings import Pair
from scoreform.crosstest.comparison.original import stamp_of
from scoreform.engines.protocol import Watch
from scoreform.engines.xform import EXPRESSIONS, FormNode, XForm
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE

_ABOUT_THE_RECORD = (fields.PRACTICE, VISIT_DATE, fields.FINGERPRINT)
"""They decide whether a record counts, in which month, and by which definition."""

ACTIONS = (
    "result__",
    "at_least__",
    "note__undecided",
    "note__not_applicable",
    "note__test_anyway",
)
_LAYOUTS = ("columns", "compact", "horizontal", "minimal", "quick", "likert", "no-calendar")
"""Appearances that leave every word on the screen, and every answer possible."""


def require_rows(pair: Pair) -> None:
    """Without its questions and its result, a form cannot be shown to agree."""
    form, built = pair.form, pair.built
    needed = [
        *_inputs(pair),
        *_results(pair),
        *built.nodes.keys() & {fields.DRAW, fields.TEST_ANYWAY},
    ]
    actions = [n for n, node in built.nodes.items() if node.is_note and n.startswith(ACTIONS)]
    # A programme may write a result screen of its own, but must not lose a part of this one.
    needed += actions if form.nodes.keys() & set(actions) else []
    fix = "Keep the names of the built form. Rows may move, and others may be added."
    for name in needed:
        if name not in form.nodes:
            pair.refuse(name, f"It has no row '{name}'.", fix)
    for name in pair.shared:
        if name in form.repeated and (name in (*needed, *_ABOUT_THE_RECORD) or "__" in name):
            pair.refuse(name, f"Several rows are called '{name}'.", fix)
        if name in needed and built.nodes[name].control:
            # The engine pays no heed to an appearance, so only this can show it.
            for row in (*form.groups_around(name), name):
                if "hidden" in form.nodes[row].appearance.lower().split():
                    pair.refuse(row, f"'{row}' has the appearance 'hidden', so it may not be seen.")


def _results(pair: Pair) -> list[str]:
    return [decision.field for decision in pair.program.decisions.values()]


def _inputs(pair: Pair) -> list[str]:
    dated = VISIT_DATE in pair.built.dependencies(_results(pair))
    return [*pair.entering.every_row(), *([VISIT_DATE] if dated else [])]


def compare_rows(pair: Pair, watch: Watch) -> None:
    form, built, found = pair.form, pair.built, pair.found
    watched = watch.values | watch.visible
    tested = watched | {"note__test_anyway"}
    run = set(built.dependencies(name for name in built.nodes if name in tested))
    found.missing += (
        name
        for name, node in built.nodes.items()
        if name not in form.nodes and (name in watched or node.texts or name in _ABOUT_THE_RECORD)
    )
    unscored = {fields.CLIENT_ID, fields.SITE, *pair.program.record}.difference(_ABOUT_THE_RECORD)
    for name in pair.shared:
        theirs, ours = form.nodes[name], built.nodes[name]
        causes = [*_filled_otherwise(theirs, ours), *_asked_otherwise(theirs, ours, form)]
        if name in unscored:
            # A programme may well take the site or the client's ID from its own questions.
            found.changed += [name] if causes else []
        else:
            for cause in causes:
                pair.refuse(name, f"'{name}' {cause}.")
        is_untested = name in _ABOUT_THE_RECORD or (name not in run and bool(ours.control))
        if ours.control and (_looks_otherwise(theirs, ours) or _has_other_type(theirs, ours)):
            found.changed.append(name)
        if is_untested and name != fields.FINGERPRINT and _logic(theirs) != _logic(ours):
            found.changed.append(name)
        if name in _ABOUT_THE_RECORD:
            _check_always_stored(name, pair)
    _check_fingerprint(pair)


def _filled_otherwise(theirs: FormNode, ours: FormNode) -> Iterator[str]:
    if theirs.default and theirs.default.replace(" ", "") != ours.default.replace(" ", ""):
        yield f"has a default, so '{theirs.default}' is stored even if nobody asks it"
    if theirs.trigger not in ("", ours.trigger):
        yield "has a trigger, so the form can overwrite it"
    if ours.is_question and theirs.written("calculate"):
        yield "has a calculation, so the form can overwrite the answer"


def _asked_otherwise(theirs: FormNode, ours: FormNode, form: XForm) -> Iterator[str]:
    if not ours.is_question:
        if ours.is_note and not theirs.is_note:
            yield "is no longer a note"
        elif theirs.is_question and (ours.written("calculate") or ours.default):
            yield "is now a question, so its value can be typed over"
        return
    if not theirs.control:
        yield "is no longer a question"
        return
    types = {theirs.bind.get("type"), ours.bind.get("type")}
    if theirs.control != ours.control or (len(types) > 1 and types != {"int", "decimal"}):
        yield "is another type of question"
        return
    if _conditions(form, theirs.name, "readonly") - {"false()"}:
        yield "is read-only, so it cannot be answered"
    for tick in ours.clears:
        if tick in form.nodes and tick not in theirs.clears:
            yield f"no longer clears '{tick}' when it changes, so an old answer can come back"
    if theirs.choice_filter not in ("", ours.choice_filter):
        yield "has a choice filter, which can hide an answer"
    for choice in dict.fromkeys(theirs.choices + ours.choices):
        if choice not in ours.choices:
            yield f"offers '{choice}', which the score has no rule for"
        elif choice not in theirs.choices:
            yield f"no longer offers '{choice}'"
        elif theirs.choices.count(choice) > 1:
            yield f"offers '{choice}' twice"


def _looks_otherwise(theirs: FormNode, ours: FormNode) -> bool:
    added = set(theirs.appearance.split()).difference(ours.appearance.split())
    return not all(word.startswith(_LAYOUTS) for word in added)


def _has_other_type(theirs: FormNode, ours: FormNode) -> bool:
    return theirs.bind.get("type") != ours.bind.get("type")


def _logic(node: FormNode) -> list[str]:
    return [node.written(column) for column in EXPRESSIONS]


def _conditions(form: XForm, name: str, column: str) -> set[str]:
    """A row's own, and those of the groups around it."""
    return {form.nodes[n].written(column) for n in (*form.groups_around(name), name)} - {""}


def _check_always_stored(name: str, pair: Pair) -> None:
    form = pair.form
    theirs, ours = form.nodes[name], pair.built.nodes[name]
    if _conditions(form, name, "relevant") - _conditions(form, _inputs(pair)[0], "relevant"):
        pair.refuse(name, f"'{name}' can be hidden, and is then not stored with the score.")
    if ours.written("required") not in ("", theirs.written("required")):
        pair.refuse(name, f"'{name}' is no longer required.")
    if theirs.choices and theirs.written("constraint"):
        pair.refuse(name, f"'{name}' has a constraint, which can refuse a true answer.")


def _check_fingerprint(pair: Pair) -> None:
    stamp, right = stamp_of(pair.form), pair.original.release.fingerprint
    if fields.FINGERPRINT not in pair.form.nodes or stamp == right:
        return
    texts = (
        t for n in pair.form.nodes.values() for cell in n.texts.values() for t in cell.values()
    )
    # A build also shows its fingerprint, so one that is stored and shown comes from another build.
    if len(stamp) == len(right) and any(stamp in text for text in texts):
        pair.found.caveats.append(
            f"the form's fingerprint {stamp}, which is of another definition or translation"
        )
    else:
        cause = "'fingerprint' was changed, so submissions cannot be traced to their definition."
        pair.refuse(fields.FINGERPRINT, cause, f"Restore its calculation: '{right}'.")
