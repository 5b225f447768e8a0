"""From an adaptation and its base to a definition that stands alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple

from scoreform.definition.adaptations.alterations import alterations, reordering
from scoreform.definition.adaptations.changes import AdaptedTree
from scoreform.definition.adaptations.schema import (
    OWN_KEYS,
    Adaptation,
    entry_of,
    one_line,
    parse_key,
)
from scoreform.definition.adaptations.units import unit_changes, unit_faults
from scoreform.definition.compiler import given_by
from scoreform.definition.document import Document, dotted
from scoreform.definition.loading import Definition, read_score
from scoreform.definition.marks import marks_after
from scoreform.definition.reviewing import carried_review
from scoreform.definition.schema import Amendment, Confirmation, Example, Retained, Score
from scoreform.definition.tree import YamlNode
from scoreform.definition.validation import validate
from scoreform.program.answers import VISIT_DATE
from scoreform.program.nodes import Key, Probability
from scoreform.system.errors import Problem, ScoreformError


@dataclass(frozen=True)
class Adapted(Definition):
    """A definition like any other, which also knows how it was made."""

    base: Definition
    adaptation: Adaptation


class Inherited(NamedTuple):
    owner: str
    """The id of the score that it was worked out for."""
    example: Example
    given: dict[str, str]


def lineage(definition: Definition) -> list[Definition]:
    """The original first, and this one last."""
    earlier = lineage(definition.base) if isinstance(definition, Adapted) else []
    return [*earlier, definition]


def examples_through(base: Definition) -> list[Inherited]:
    """The examples of a base and of those before it. A case written again replaces the earlier."""
    by_case = {
        example.case: Inherited(earlier.score.id, example, given)
        for earlier in lineage(base)
        for example, given in zip(earlier.score.examples, given_by(earlier.score), strict=True)
    }
    return list(by_case.values())


Define = Callable[[Document], Definition]


def apply(adaptation: Adaptation, document: Document, base: Definition, define: Define) -> Adapted:
    """Apply an adaptation, read from `document`. A problem's place is a key of the score."""
    adapted = apply_unguarded(adaptation, document, base, define)
    faults = unit_faults([earlier.score for earlier in lineage(base)], adapted.score)
    document.refuse_any([adapted.document.problem(*fault) for fault in faults])
    _require_follow_up_of_new_results(adapted, document)
    return adapted


def _require_follow_up_of_new_results(adapted: Adapted, document: Document) -> None:
    """People who move to a new result would drop off the list of cases without a word."""
    old, new = adapted.base.program, adapted.program
    keys = (parse_key(change.target)[:2] for change in adapted.adaptation.changes)
    is_stated = any(key in (("follow_up",), ("follow_up", "for")) for key in keys)
    added = [name for name in new.result_names if name not in old.result_names]
    if old.follow_up and new.follow_up and added and not is_stated:
        listed = ", ".join(old.follow_up.results)
        cause = f"The result '{added[0]}' is new, and nothing says whether it is followed up."
        fix = (
            f"Add a change with 'set: follow_up.for', 'was: [{listed}]', and under 'to' every"
            " result that needs a test. The two lists may be the same."
        )
        raise ScoreformError(document.problem(("changes",), cause, fix))


def apply_unguarded(
    adaptation: Adaptation, document: Document, base: Definition, define: Define
) -> Adapted:
    """Like `apply`, but without the check of units. Never score anyone with the result."""
    draft = AdaptedTree(adaptation, document, base)
    problems = list(draft.make_changes())
    if adaptation.id in (base.score.id, *(origin.id for origin in base.score.adapted_from)):
        cause = "A score that this one adapts has the same id, so their forms would clash."
        problems.insert(0, document.problem(("id",), cause, "Add the name of your country to it."))
    if problems:
        raise ScoreformError(*problems)
    _take_own_keys(draft)
    claims = _claims(draft)
    _record_origin(draft)
    _carry_marks(draft)
    resolved = draft.root.document(document.file)
    try:
        definition = define(resolved)
    except ScoreformError as error:
        own_first = sorted(
            _wrong_units(resolved, base) or error.problems,
            key=lambda problem: problem.file != document.file,
        )
        raise ScoreformError(*(_at_its_change(draft, p) for p in own_first)) from error
    confirmed = (*base.score.confirmed, *_confirmed(draft, definition.score))
    is_retained = not (base.score.logic_is_adapted or _changes_results(draft, definition))
    has_shed = any(origin.logic_differs for origin in definition.score.adapted_from)
    retained = (
        validate(Retained, Document(claims, document.file)) if is_retained and has_shed else None
    )
    review = carried_review(base.score, definition.score)
    score = definition.score.model_copy(
        update={"confirmed": confirmed, "retained": retained, "review": review}
    )
    adapted = Adapted(score, definition.document, base, adaptation, used=definition.used)
    if not retained:  # Confirmations and the review change no program, so it is reused.
        vars(adapted)["program"] = definition.program
    return adapted


def _wrong_units(resolved: Document, base: Definition) -> list[Problem]:
    """Problems with changed units. They cause other faults, such as an unreachable threshold."""
    try:
        score = read_score(resolved)
    except ScoreformError:
        return []
    found = unit_changes([earlier.score for earlier in lineage(base)], score)
    return [resolved.problem(*unit.fault) for unit in found if unit.is_respelling is False]


def _carry_marks(draft: AdaptedTree) -> None:
    score = draft.root.children
    marks = YamlNode.of(marks_after(draft.base.score, draft.root))
    for place, keys in draft.adaptation.depends_on.items():
        inherited = marks.children[place].value() if place in marks.children else []
        marks.children[place] = YamlNode.of(
            [*inherited, *keys], draft.document, ("depends_on", place)
        )
    score["depends_on"] = marks
    for key in "confirmed", "retained", "review":  # They are made afresh.
        score.pop(key, None)


def _confirmed(draft: AdaptedTree, score: Score) -> list[Confirmation]:
    """The adaptation's confirmations, less those of changes that it and its bases do not make."""
    if not draft.adaptation.confirmed:
        return []
    scores = [*(earlier.score for earlier in lineage(draft.base)), score]
    made = []
    for step in range(1, len(scores)):
        made += alterations(scores[step - 1], scores[step])
        made += reordering(scores[step - 1], scores[step])
        made += (unit.change for unit in unit_changes(scores[:step], scores[step]))
    return [c for c in draft.adaptation.confirmed if any(m.is_named_by(c) for m in made)]


def _claims(draft: AdaptedTree) -> dict[str, object]:
    """The status and the accuracy, before a change to the logic takes them away."""
    retained = draft.base.score.retained
    claims = retained.data() if retained else {}
    written = {key[0] for key in draft.keys} if retained else {"status", "accuracy"}
    if "status" in written and (status := draft.root.find(("status",))):
        claims["status"] = status.text.strip().lower()
    if "accuracy" in written and (accuracy := draft.root.find(("accuracy",))):
        claims["accuracy"] = [accuracy.text] if accuracy.kind is str else accuracy.value()
    return claims


def _changes_results(draft: AdaptedTree, adapted: Definition) -> bool:
    """Whether the logic differs in more than values that are only displayed."""
    if any(key[0] not in ("calculated", "settings") for key in draft.logic_keys):
        return True
    decisive = _decisive(draft.base) | _decisive(adapted)
    old, new = ({**d.score.calculated, **d.score.settings} for d in (draft.base, adapted))
    return any(
        key[1] in decisive if key[1:] else any(old.get(n) != new.get(n) for n in decisive)
        for key in draft.logic_keys
    )


def _decisive(definition: Definition) -> frozenset[str]:
    program = definition.program
    scoring = [*program.decisions, *program.sums, *program.of_kind(Probability)]
    scoring += program.quoted
    return program.dependencies([*scoring, *program.checks, *program.questions])


def _take_own_keys(draft: AdaptedTree) -> None:
    """Put in the adaptation's own keys. Its examples may use the base's answers through `like`."""
    score = draft.root.children
    score.pop("examples", None)
    score |= {key: node for key, node in draft.own.children.items() if key in OWN_KEYS}
    draft.root.line = draft.own.line
    inherited = {case.example.case: case.given for case in examples_through(draft.base)}
    asked = {VISIT_DATE, *draft.root.entries("questions")}
    for place, example in enumerate(draft.adaptation.examples):
        if example.like in inherited:
            keys = score["examples"].children[place].children
            given = keys.setdefault("given", YamlNode(dict))
            lent = {name: text for name, text in inherited[example.like].items() if name in asked}
            given.children = YamlNode.of(lent).children | given.children
            del keys["like"]
        inherited.pop(example.case, None)


def _record_origin(draft: AdaptedTree) -> None:
    base, score = draft.base.score, draft.root.children
    amendments = []
    for change, key in zip(draft.adaptation.changes, draft.keys, strict=True):
        old = None if change.add else draft.original.find(key)
        values = {"was": old and old.value(), "to": change.to}
        quoted = {name: one_line(value) for name, value in values.items() if value is not None}
        amendments.append({"key": dotted(key), **quoted, "why": change.why})
    origin = {
        "id": base.id,
        "version": base.version,
        "title": str(base.title),
        "logic_differs": "yes" if draft.logic_keys else "no",
        "changes": amendments,
    }
    score["adapted_from"] = YamlNode.of(
        [*(earlier.data() for earlier in base.adapted_from), origin]
    )
    # Translations are looked for beside every file that a document's keys come from.
    for node, earlier in zip(
        reversed(score["adapted_from"].children.values()), lineage(draft.base)[::-1], strict=False
    ):
        node.line = (earlier.document.file, 1)
    is_reworded = any(Amendment(**each).rewords_who_or_what_is_asked for each in amendments)
    if is_reworded or any(draft.original.find(key[:2]) for key in draft.logic_keys):
        for used in draft.root.entries("uses").values():  # Any of them may read what changed.
            if used.children["status"].text == "published":
                used.children["status"] = YamlNode.of("local")
    if draft.logic_keys:
        score.pop("accuracy", None)
        # The other statuses are warnings, which an adaptation must not shed.
        if "status" in score and score["status"].text.strip().lower() == "published":
            score["status"] = YamlNode.of("local")


def _at_its_change(draft: AdaptedTree, problem: Problem) -> Problem:
    """Point a problem at the change that caused it. The base itself has passed its checks."""
    of_base = {
        None,
        draft.base.document.file,
        *(f for f, _ in draft.base.document.origins.values()),
    }
    if problem.file == draft.document.file or problem.file not in of_base or not draft.keys:
        return problem
    faulty = parse_key(problem.place)
    shared = [_steps_shared(faulty, key) for key in draft.keys]
    nearest = shared.index(max(shared))
    where = draft.document.problem(("changes", nearest) if max(shared) else ("changes",), "")
    problem = replace(problem, file=where.file, line=where.line)
    if max(shared) == len(faulty):
        return replace(problem, place=dotted(draft.keys[nearest]))
    cause = f"This part of {draft.name} does not fit the changes. {problem.cause}"
    fix = f"Correct the changes, or change or drop '{dotted(entry_of(faulty))}' as well."
    return replace(problem, cause=cause, fix=fix)


def _steps_shared(one: Key, other: Key) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
