"""Which row of a form reads which, and the excerpt of it that holds only the rows of the score."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from xml.dom.minidom import Document, Element

from defusedxml.minidom import parseString

from scoreform.crosstest.audit import xpath
from scoreform.crosstest.form_file import FormFile, without_root
from scoreform.engines.xform import EXPRESSIONS, REFERENCE, XForm
from scoreform.program.graph import reachable

_FUNCTIONS = frozenset(
    """abs acos area asin atan atan2 base64-decode boolean boolean-from-string checklist coalesce
    concat contains cos count count-non-empty count-selected date date-time decimal-date-time
    decimal-time depend digest distance enclosed-area ends-with exp exp10 extract-signed false
    format-date format-date-time geofence if indexed-repeat int is-selected join jr:choice-name
    jr:itext log log10 max min normalize-space not now number once pi position pow property pulldata
    random randomize regex round selected selected-at sin sqrt starts-with string string-length
    substr substring-after substring-before sum tan today translate true uuid version
    weighted-checklist""".split()  # noqa: SIM905
)
"""Those of JavaRosa and ODK Collect."""
_WEB_FUNCTIONS = _FUNCTIONS | {"floor", "ceiling", "substring", "last"}
_PLACES = ("ref", "nodeset")


class _Written(NamedTuple):
    """An expression, and where it stands in the XML."""

    element: Element
    attribute: str
    own: str
    """The path of its row."""

    @property
    def text(self) -> str:
        return self.element.getAttribute(self.attribute)

    @property
    def column(self) -> str:
        """Empty if it decides no value and no question, as in a label."""
        if self.element.localName == "setvalue" and self.attribute == "value":
            return "calculate"
        if self.element.localName == "itemset":
            return "choice_filter"
        is_logic = self.element.localName == "bind" and self.attribute in EXPRESSIONS
        return self.attribute if is_logic else ""


@dataclass
class FormRow:
    number: int | None
    """In the sheet `survey`."""
    path: str
    """As the form's author wrote it, without the root."""
    reads: dict[str, list[str]] = field(default_factory=dict)
    """The rows that each of its columns reads."""
    expressions: dict[str, str] = field(default_factory=dict)
    foreign: dict[str, str] = field(default_factory=dict)
    """By column, what ODK does not have."""


class Outline:
    """Every row has a name of its own here: where several share one, it is `group.name`."""

    def __init__(self, file: FormFile, is_for_web: bool = False) -> None:
        original, document = file.form, parseString(file.form.xml)
        names = _unique_names(original)
        _rename(document, names)
        form = XForm.parse(document.toxml(), original.file)
        self.form = replace(form, attachments=original.attachments)
        self.rows = {
            names[path]: FormRow(file.rows.get(without_root(path)), without_root(path))
            for path in original.paths
        }
        self._groups = {path.rpartition("/")[0] for path in form.paths}
        self._places = {name: place for place, name in enumerate(self.rows)}
        self._fields: dict[str, list[str]] = {}
        """By the name that the form's author gave them."""
        for name, row in self.rows.items():
            if not self.is_group(name):
                self._fields.setdefault(row.path.rpartition("/")[2], []).append(name)
        known = _WEB_FUNCTIONS if is_for_web else _FUNCTIONS
        lists = {e.getAttribute("id") for e in _all(document, "instance") if _has_content(e)}
        for written in _expressions(document):
            if written.column and written.own in form.paths:
                self._note(written, known, lists)
        for name, row in self.rows.items():
            row.foreign.update(file.refused.get(row.path, {}))
            if (kind := form.nodes[name].bind.get("type", "")).startswith("db:"):
                row.foreign["type"] = f"the type '{kind}'"
            if self._hides_itself(name):
                row.foreign["relevant"] = "a group that is hidden by its own field"

    def _note(self, written: _Written, functions: Collection[str], lists: Collection[str]) -> None:
        row = self.rows[self.form.paths[written.own].name]
        column, text = written.column, written.text
        row.expressions[column] = f"{row.expressions.get(column, '')} {text}"
        for _, path, is_last, _ in xpath.steps(text, written.own):
            if is_last and path != written.own and path in self.form.paths:
                row.reads.setdefault(column, []).append(self.form.paths[path].name)
        strange = [
            *(f"{name}()" for name in xpath.functions(text) if name not in functions),
            *(f"instance('{name}')" for name in xpath.lists(text) if name not in lists),
        ]
        if strange:
            row.foreign[column] = " and ".join(dict.fromkeys(strange))

    def find(self, written: str) -> list[str]:
        """The fields with this name, or whose path ends so. A whole path starts with `/`."""
        alike = self._fields.get(written.rpartition("/")[2], [])
        paths = {name: f"/{self.rows[name].path}" for name in alike}
        ends = [n for n, path in paths.items() if path.endswith(f"/{written}") or path == written]
        return ends or ([written] if written in self.rows and not self.is_group(written) else [])

    def written(self, name: str) -> str:
        """As a mapping or --set must call it."""
        return name if self.find(name) == [name] else f"/{self.rows[name].path}"

    def cell(self, name: str, column: str) -> str:
        """An expression as a spreadsheet has it."""
        node, names = self.form.nodes[name], {p: n.name for p, n in self.form.paths.items()}
        return xpath.as_written(node.bind.get(column, ""), node.path, names.get)

    def named(self, name: str) -> str:
        """For a message: `row 12, total`."""
        number = self.rows[name].number
        return f"row {number}, {name}" if number else name

    def groups_around(self, name: str) -> list[str]:
        return self.form.groups_around(name)

    def is_group(self, name: str) -> bool:
        return self.form.nodes[name].path in self._groups

    def is_computed(self, name: str) -> bool:
        node = self.form.nodes[name]
        return "calculate" in node.bind or bool(node.trigger and not node.is_question)

    def is_asked(self, name: str) -> bool:
        return self.form.nodes[name].is_question and not self.is_computed(name)

    def reads(self, name: str, columns: Iterable[str]) -> list[str]:
        return [read for column in columns for read in self.rows[name].reads.get(column, ())]

    def shown_by(self, name: str) -> list[str]:
        """The rows that decide whether it is shown."""
        way = (*self.groups_around(name), name)
        return [read for row in way for read in self.reads(row, ["relevant"])]

    def quoted_by(self, name: str) -> list[str]:
        """The rows whose values stand in its label or hint."""
        texts = (text for cell in self.form.nodes[name].texts.values() for text in cell.values())
        quoted = dict.fromkeys(read for text in texts for read in REFERENCE.findall(text))
        return [row for read in quoted for row in self.find(read)]

    def behind(self, names: Iterable[str], given: Collection[str] = ()) -> list[str]:
        """These rows and all that can affect them, in the form's order.

        The calculation of a row that is `given` does not count.
        """

        def causes(name: str) -> list[str]:
            return [*self.groups_around(name), *self.reads(name, self.live(name, given))]

        return sorted(reachable(names, causes), key=self._places.__getitem__)

    def operands(self, names: Iterable[str], stops: Collection[str]) -> set[str]:
        """These rows and all that their calculations read, but nothing behind `stops`."""
        return reachable(names, lambda n: () if n in stops else self.reads(n, ["calculate"]))

    def live(self, name: str, given: Collection[str]) -> list[str]:
        """The columns of the row that run in an excerpt."""
        row = self.rows[name]
        # CHT reads the fields of such a group whether it is shown or not.
        dropped = ["relevant"] if self._hides_itself(name) else []
        dropped += ["calculate"] if name in given and not self.is_asked(name) else []
        return [column for column in row.expressions if column not in dropped]

    def _hides_itself(self, name: str) -> bool:
        return any(name in self.groups_around(read) for read in self.reads(name, ["relevant"]))

    def excerpt(self, kept: Collection[str], given: Collection[str]) -> XForm:
        """The form without any other row."""
        document, paths = parseString(self.form.xml), self.form.paths
        for written in list(_expressions(document)):
            element = written.element
            if written.own not in paths or not element.parentNode:
                continue
            name = paths[written.own].name
            is_dropped = written.column and written.column not in self.live(name, given)
            if name not in kept or (is_dropped and element.localName == "setvalue"):
                element.parentNode.removeChild(element)
            elif is_dropped or written.attribute == "jr:count":
                element.removeAttribute(written.attribute)
        for path, element in _fields(document):
            is_needed = paths[path].name in kept or path.split("/")[2] == "meta"
            if not is_needed and element.parentNode:
                element.parentNode.removeChild(element)
        still_read = {name for each in _expressions(document) for name in xpath.lists(each.text)}
        for element in _all(document, "instance")[1:]:
            if element.parentNode and element.getAttribute("id") not in still_read:
                element.parentNode.removeChild(element)
        form = XForm.parse(document.toxml(), self.form.file)
        files = {n: data for n, data in self.form.attachments.items() if n in form.data_files}
        return replace(form, attachments=files)


def _unique_names(form: XForm) -> dict[str, str]:
    counts = Counter(node.name for node in form.paths.values())
    return {
        path: node.name if counts[node.name] == 1 else without_root(path).replace("/", ".")
        for path, node in form.paths.items()
    }


def _rename(document: Document, names: dict[str, str]) -> None:
    for written in list(_expressions(document)):
        text = xpath.renamed(written.text, written.own, names.get)
        written.element.setAttribute(written.attribute, text)
    for path, element in _fields(document):
        if names[path] != element.localName:
            document.renameNode(element, element.namespaceURI or "", names[path])


def _fields(document: Document) -> list[tuple[str, Element]]:
    """The fields and groups of the record, with their paths."""
    root = _children(_all(document, "instance")[0])[0]
    found = [(f"/{root.localName}", root)]
    for path, element in found:
        found.extend([(f"{path}/{child.localName}", child) for child in _children(element)])
    return found[1:]


def _expressions(document: Document) -> Iterator[_Written]:
    """Every attribute that can hold a path."""
    for element in _all(document, "*"):
        holder = element.parentNode if element.localName == "itemset" else element
        assert isinstance(holder, Element)
        own = "".join(map(holder.getAttribute, _PLACES)).strip()
        if own.startswith("/") or element.localName == "output":
            for attribute in (*_PLACES, *EXPRESSIONS, "readonly", "value", "jr:count"):
                if element.hasAttribute(attribute):
                    yield _Written(element, attribute, own)


def _all(document: Document, tag: str) -> list[Element]:
    return list(document.getElementsByTagNameNS("*", tag))


def _children(element: Element) -> list[Element]:
    return [child for child in element.childNodes if isinstance(child, Element)]


def _has_content(instance: Element) -> bool:
    return instance.hasAttribute("src") or bool(_children(instance))
