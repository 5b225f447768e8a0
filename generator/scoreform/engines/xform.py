"""What an XForm declares: its fields, their places and their expressions. Nothing is evaluated."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from scoreform.system.errors import Problem, ScoreformError

EXPRESSIONS = ("calculate", "relevant", "constraint", "required")
_CONTROLS = ("input", "select1", "select", "range", "trigger", "upload", "rank")
_GROUPS = ("group", "repeat")
_JR = "{http://openrosa.org/javarosa}"
_MESSAGES = {"constraint_message": f"{_JR}constraintMsg", "required_message": f"{_JR}requiredMsg"}
_PATH = re.compile(r" ?(?:\.\.|(?=/))(?:/[\w.-]+)*/([\w.-]+) ?")

REFERENCE = re.compile(r"\$\{([^}]*)\}")
"""A value that a text shows."""


class Cell(NamedTuple):
    """Which of a row's texts."""

    column: str
    choice: str = ""


@dataclass(frozen=True)
class FormNode:
    """A field or a group."""

    path: str
    bind: Mapping[str, str] = field(default_factory=dict)
    """Such as `type`, `relevant`, `calculate` and `constraint`."""
    control: str = ""
    """How it appears on a screen, if it does: `input`, `select1` and so on."""
    choices: tuple[str, ...] = ()
    choice_list: str = ""
    choice_filter: str = ""
    appearance: str = ""
    texts: Mapping[Cell, Mapping[str, str]] = field(default_factory=dict)
    """All that people read in this row, by language. A form with no languages has `""`."""
    default: str = ""
    trigger: str = ""
    """What the form writes here later, when something else changes."""
    clears: tuple[str, ...] = ()
    """The fields that are emptied when this one changes."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def expressions(self) -> str:
        return " ".join(self.bind.get(key, "") for key in EXPRESSIONS)

    def written(self, column: str) -> str:
        """An expression as a spreadsheet has it, so that moving a row does not change it."""
        return _by_name(self.bind.get(column, ""))

    def text(self, cell: Cell, language: str) -> str:
        return self.texts.get(cell, {}).get(language, "")

    @property
    def is_note(self) -> bool:
        return bool(self.control) and self.bind.get("readonly") == "true()"

    @property
    def is_question(self) -> bool:
        return bool(self.control) and not self.is_note


@dataclass(frozen=True)
class XForm:
    xml: str
    file: str
    """For messages."""
    nodes: Mapping[str, FormNode]
    """By name, in the form's order. Of several with one name, the first."""
    repeated: frozenset[str]
    """The names that several nodes have."""
    languages: tuple[str, ...]
    title: str
    default_language: str
    paths: Mapping[str, FormNode] = field(default_factory=dict)
    """Every node, by its path."""
    repeats: tuple[str, ...] = ()
    """The path of each repeat, outer ones first."""
    attachments: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """The content of `data_files`, by name. One that is absent reads as an empty list."""

    @classmethod
    def parse(cls, xml: str, file: str) -> Self:
        try:
            root = fromstring(xml, forbid_dtd=True)
        except (ParseError, DefusedXmlException) as error:
            raise _not_a_form(file, str(error)) from error
        main = root.find("{*}head/{*}model/{*}instance/*")
        if main is None:
            raise _not_a_form(file, "it has no model")
        parts = _Parts(root)
        nodes: dict[str, FormNode] = {}
        paths: dict[str, FormNode] = {}
        repeated = set()
        waiting = [(f"/{_tag(main)}/{_tag(child)}", child) for child in reversed(main)]
        while waiting:
            path, element = waiting.pop()
            waiting += ((f"{path}/{_tag(child)}", child) for child in reversed(element))
            node = paths.setdefault(path, parts.node(path, (element.text or "").strip()))
            is_shown_twice = node.control and len(parts.shown[path]) > 1
            if nodes.setdefault(node.name, node).path != path or is_shown_twice:
                repeated.add(node.name)
        title = root.findtext("{*}head/{*}title", "").strip()
        marked = root.find(".//{*}translation[@default]")
        default = next(iter(parts.languages), "") if marked is None else marked.get("lang", "")
        repeats = tuple(e.get("nodeset", "").strip() for e in root.iterfind("{*}body//{*}repeat"))
        return cls(
            xml, file, nodes, frozenset(repeated), parts.languages, title, default, paths, repeats
        )

    @property
    def data_files(self) -> list[str]:
        """The names of the attached lists that it reads."""
        listed = re.findall(r'src="jr://file(?:-csv)?/([^"]+)"', self.xml)
        pulled = re.findall(r"pulldata\s*\(\s*(?:'|&quot;|\")([^'\"&]+?)(?:\.csv)?['\"&]", self.xml)
        # For `pulldata('a.csv', ...)`, pyxform declares a.csv.csv, and Collect reads a.csv.
        names = (name.replace(".csv.csv", ".csv") for name in listed)
        return list(dict.fromkeys([*names, *(f"{name}.csv" for name in pulled)]))

    @property
    def missing_files(self) -> list[str]:
        return [name for name in self.data_files if name not in self.attachments]

    def groups_around(self, name: str) -> list[str]:
        return [group for group in self.nodes[name].path.split("/")[2:-1] if group in self.nodes]

    def way_to(self, path: str) -> list[FormNode]:
        """The groups around a node from the outside in, and then the node."""
        steps = path.split("/")
        return [self.paths["/".join(steps[:end])] for end in range(3, len(steps) + 1)]

    def repeats_around(self, path: str) -> list[str]:
        return [repeat for repeat in self.repeats if f"{path}/".startswith(f"{repeat}/")]

    def reads(self, name: str) -> list[str]:
        """The groups around a node, and the fields that its expressions name."""
        named = re.findall(r"/([\w.-]+)(?![\w./-])", self.nodes[name].expressions)
        return [*self.groups_around(name), *(other for other in named if other in self.nodes)]

    def dependencies(self, names: Iterable[str]) -> list[str]:
        """These nodes and all that can affect them, each after those that it reads."""
        ordered: dict[str, None] = {}
        entered = set()
        waiting = [(name, False) for name in reversed(list(names))]
        while waiting:
            name, is_done = waiting.pop()
            if is_done:
                ordered[name] = None
            elif name not in entered:
                entered.add(name)
                waiting += [(name, True), *((read, False) for read in reversed(self.reads(name)))]
        return list(ordered)


class _Parts:
    """Gathers what an XForm says of one node in its model, its body and its translations."""

    def __init__(self, root: Element) -> None:
        self.binds: dict[str, dict[str, str]] = {}
        for bind in root.iterfind(".//{*}bind"):
            self.binds.setdefault(bind.get("nodeset", ""), {}).update(bind.attrib)
        self.shown = _by_ref(
            e for e in root.iterfind("{*}body//*") if _tag(e) in _CONTROLS + _GROUPS
        )
        self.setters = _by_ref(root.iterfind(".//{*}setvalue"))
        self.lists = {each.get("id", ""): each for each in root.iterfind(".//{*}model/{*}instance")}
        translations = root.findall(".//{*}translation")
        self.languages = tuple(each.get("lang", "") for each in translations)
        self.translations: dict[str, dict[tuple[str, str], str]] = {}
        """By a text's id, then by language and kind. The kind is `""`, or such as `image`."""
        for language, translation in zip(self.languages, translations, strict=True):
            for text in translation:
                values = {(language, value.get("form", "")): _words(value) for value in text}
                self.translations.setdefault(text.get("id", ""), {}).update(values)

    def node(self, path: str, value: str) -> FormNode:
        bind = self.binds.get(path, {})
        default, trigger = value or bind.get(f"{_JR}preload", ""), ""
        for setter in self.setters.get(path, []):
            written = _by_name(setter.get("value") or setter.text or "''")
            if set(setter.get("event", "").split()) <= {
                "odk-instance-first-load",
                "odk-new-repeat",
            }:
                default = written
            else:
                trigger = written
        node = FormNode(path, bind, default=default, trigger=trigger)
        if path not in self.shown:
            return node
        element = self.shown[path][0]
        choices = list(self._choices(element))
        sources = {Cell(column): _source(element, column) for column in ("label", "hint")}
        sources |= {Cell(column): bind.get(key, "") for column, key in _MESSAGES.items()}
        sources |= {Cell("label", choice): source for choice, source in choices}
        listed = _itemset(element)
        return replace(
            node,
            control="" if _tag(element) in _GROUPS else _tag(element),
            choices=tuple(choice for choice, _ in choices),
            choice_list=listed[1] if listed else "",
            choice_filter=_by_name(listed[2] or "") if listed else "",
            appearance=element.get("appearance", ""),
            clears=tuple(
                setter.get("ref", "").strip().rpartition("/")[2]
                for setter in element.iterfind("{*}setvalue")
                if not (setter.get("value") or setter.text)
            ),
            texts=self._texts(sources),
        )

    def _choices(self, control: Element) -> Iterator[tuple[str, str]]:
        """Each one's stored value, and the source of its label."""
        for item in control.iterfind("{*}item"):
            yield item.findtext("{*}value", ""), _source(item, "label")
        listed = _itemset(control)
        if not listed or listed[1] not in self.lists:
            return
        value, label = (_source(control, f"itemset/{{*}}{part}") for part in ("value", "label"))
        column = label.removeprefix("jr:itext(").removesuffix(")")
        for item in self.lists[listed[1]].iterfind(".//{*}item"):
            cells = {_tag(cell): cell.text or "" for cell in item}
            text = cells.get(column, "")
            yield cells.get(value, ""), text if column == label else f"jr:itext('{text}')"

    def _texts(self, sources: Mapping[Cell, str]) -> dict[Cell, dict[str, str]]:
        texts: dict[Cell, dict[str, str]] = {}
        for cell, source in sources.items():
            if named := re.fullmatch(r"jr:itext\('(.*)'\)", source):
                for (language, kind), text in self.translations.get(named[1], {}).items():
                    own = Cell(kind or cell.column, cell.choice)
                    texts.setdefault(own, {})[language] = text
            elif source:
                texts[cell] = dict.fromkeys(self.languages or [""], source)
        return texts


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _by_ref(elements: Iterable[Element]) -> dict[str, list[Element]]:
    found: dict[str, list[Element]] = {}
    for element in elements:
        found.setdefault(element.get("ref", "").strip(), []).append(element)
    return found


def _by_name(expression: str) -> str:
    return " ".join(_PATH.sub(r"${\1}", expression).split())


def _source(element: Element, child: str) -> str:
    """The child's text, or the expression that gives it."""
    found = element.find(f"{{*}}{child}")
    return "" if found is None else found.get("ref") or _words(found)


def _words(element: Element) -> str:
    """With each value that it shows as `${name}`."""
    parts = [element.text or ""]
    for child in element:
        shown = child.get("value") or child.get("ref") or ""
        parts += _by_name(shown) or "".join(child.itertext()), child.tail or ""
    return "".join(parts).strip()


def _itemset(control: Element) -> re.Match[str] | None:
    """The name of the list of choices, and its filter."""
    itemset = control.find("{*}itemset")
    nodeset = "" if itemset is None else itemset.get("nodeset", "")
    return re.search(r"instance\('([^']*)'\)[^\[]*(?:\[(.*)\])?", nodeset, re.DOTALL)


def _not_a_form(file: str, why: str) -> ScoreformError:
    fix = "Give the .xlsx or the .xml file of an ODK form."
    return ScoreformError(Problem(f"This is not an XForm: {why}.", fix, file))
