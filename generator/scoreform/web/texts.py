"""The texts of a score as rows of the page: one row for each question, item or result."""

from collections.abc import Container

from scoreform.adapting.drafting import key_of_text
from scoreform.definition.adaptations.schema import parse_key, split_key
from scoreform.definition.document import dotted
from scoreform.definition.loading import Definition
from scoreform.program.nodes import Key
from scoreform.web.sentences import EditableRow, Wording

WHO = "Who it is for"
_HEADINGS = {
    "use_for": WHO,
    "not_for": WHO,
    "questions": "Questions",
    "screens": "Titles of screens",
    "results": "Names of results",
    "classifications": "Titles of classifications",
    "points": "Names of points",
    "notes": "Notes on the original",
}
_OTHERS = "Other texts"
_LABELS = {
    "use_for": "For",
    "not_for": "Not for",
    "ask": "Question",
    "label": "Name",
    "if_no": "A no is said as",
    "say": "Its condition is said as",
}


def text_sections(definition: Definition, boxed: Container[str]) -> dict[str, list[EditableRow]]:
    """Each text whose key is not `boxed` already. A unit is no free text, and has no box."""
    entries: dict[Key, list[Wording]] = {}
    for place, text in definition.texts.items():
        key = key_of_text(definition, place)
        if key not in boxed and not key.endswith(".unit"):
            outer, own = split_key(parse_key(key))
            entry = outer + own[:2] if own[1:] or not outer else outer
            entries.setdefault(entry, []).append(Wording(key, _label(own, text), text, place))
    found: dict[str, list[EditableRow]] = {head: [] for head in (*_HEADINGS.values(), _OTHERS)}
    for entry, wordings in entries.items():
        row = EditableRow(f"{dotted(entry)}:words", _title(definition, entry), (), (*wordings,))
        found[_HEADINGS.get(str(split_key(entry)[1][0]), _OTHERS)].append(row)
    return {heading: rows for heading, rows in found.items() if rows}


def _label(key: Key, text: str) -> str:
    if key[-2:-1] == ("choices",):
        return f"The answer “{text}”"
    last = key[-1]
    return "Text" if isinstance(last, int) else _LABELS.get(last, _in_words(last))


def _title(definition: Definition, entry: Key) -> str:
    outer, own = split_key(entry)
    match own:
        case (str(name),):
            return _LABELS.get(name, _in_words(name))
        case (str(section), int(place)):
            title = f"{_in_words(section.removesuffix('s'))} {place + 1}"
        case _:
            labels = (n.label for n in definition.program.nodes.values() if n.key == entry)
            title = next(filter(None, labels), _in_words(str(own[-1])))
    return f"{definition.score.classifications[str(outer[1])].title}: {title}" if outer else title


def _in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()
