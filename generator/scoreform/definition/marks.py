"""A score's texts, and the marks that say which keys they depend on."""

from collections.abc import Iterator

from scoreform.definition.adaptations.schema import parse_key, split_key
from scoreform.definition.checks import Fault
from scoreform.definition.document import Document, dotted, value_at
from scoreform.definition.schema import Score
from scoreform.definition.texts import UNITS, score_texts
from scoreform.definition.tree import YamlNode
from scoreform.system.errors import did_you_mean


def texts_of(score: Score) -> dict[str, str]:
    """Each text and note that speaks of this score, by its place."""
    texts = {text.place: text.source for text in score_texts(score)}
    texts |= {f"notes.{number}": note for number, note in enumerate(score.notes, 1)}
    others = ("adapted_from.", "issued_by", UNITS)
    return {place: text for place, text in texts.items() if not place.startswith(others)}


def faults_in_marks(score: Score, document: Document) -> Iterator[Fault]:
    """A mark with a slip in it would never stop anything."""
    if not score.depends_on:
        return
    texts, forms = texts_of(score), (score.data(), document.data)
    for place, keys in score.depends_on.items():
        if place not in texts:
            cause = f"There is no text at '{place}'."
            yield Fault(("depends_on", place), cause, did_you_mean(place, texts))
        for key in keys:
            if not any(value_at(data, parse_key(key)) is not None for data in forms):
                fix = "Give the way to it, joined by points, as in results.high.from or rules.2.if."
                yield Fault(("depends_on", place), f"The score has no '{key}'.", fix)


def marks_after(base: Score, edited: YamlNode) -> dict[str, list[str]]:
    """The base's marks, as an adaptation numbers its lists, less those on what it dropped."""

    def moved(written: str) -> str | None:
        node, key = edited, list(parse_key(written))
        for depth, step in enumerate(key):
            is_title = step == "title" and key[0] == "classifications" and depth == 2
            if is_title or (step == "label" and key[0] != "questions"):
                break  # If left out, it is made from the name.
            if node.kind is str and step == 0:  # One note needs no list.
                break
            if step not in node.children:
                return None
            key[depth] = list(node.children).index(step) if node.kind is list else step
            node = node.children[step]
        return dotted(tuple(key))

    def nearest(written: str) -> str | None:
        """A cut-off that is now written as a condition is still in its entry."""
        outer, key = split_key(parse_key(written))
        return moved(written) or (moved(dotted(outer + key[:2])) if key[2:] else None)

    marks = {
        moved(p): list(filter(None, map(nearest, keys))) for p, keys in base.depends_on.items()
    }
    return {place: keys for place, keys in marks.items() if place and keys}
