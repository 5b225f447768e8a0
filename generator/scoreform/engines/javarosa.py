"""A form open in JavaRosa, the engine of ODK Collect, driven as Collect drives it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from jpype import JException, JInt, JProxy

from scoreform.engines.attachments import PullData
from scoreform.engines.jvm import VERSION, java, javarosa
from scoreform.engines.protocol import Reading, Watch, reading
from scoreform.engines.xform import XForm
from scoreform.system.errors import Problem, ScoreformError

_ACCEPTED = 0
_PULLDATA_ARGUMENTS = 4
_REMEMBERED_ANSWERS = 20_000


class _Dependents(NamedTuple):
    """What can change when one field does."""

    groups: tuple[str, ...]
    visible: tuple[str, ...]
    values: tuple[str, ...]


def _pulldata(attachments: Mapping[str, bytes]) -> Any:
    """Collect adds this function to JavaRosa."""
    pull, as_text = PullData(attachments), javarosa("xpath.expr.XPathFuncExpr").toString

    def evaluate(arguments: Any, _: object) -> str:
        return pull(*map(as_text, arguments)) if len(arguments) == _PULLDATA_ARGUMENTS else ""

    methods = {
        "getName": lambda: "pulldata",
        "getPrototypes": lambda: java("java.util.ArrayList")(),
        "rawArgs": lambda: True,
        "realTime": lambda: False,
        "eval": evaluate,
    }
    return JProxy(javarosa("core.model.condition.IFunctionHandler"), dict=methods)


@contextmanager
def _serving(attachments: Mapping[str, bytes]) -> Iterator[None]:
    """JavaRosa reads lists from files while it parses. They may name patients, so none is kept."""
    if not attachments:
        yield
        return
    with TemporaryDirectory(prefix="scoreform-") as folder:
        files: dict[str, str] = {}
        for place, (name, content) in enumerate(attachments.items()):
            (file := Path(folder, str(place))).write_bytes(content)
            files |= {f"jr://{kind}/{name}": str(file) for kind in ("file", "file-csv")}

        def derive(address: str, *_: str) -> Any:
            methods = {"getLocalURI": lambda: files[address], "getURI": lambda: address}
            return JProxy(javarosa("core.reference.Reference"), dict=methods)

        methods = {"derives": files.__contains__, "derive": derive}
        manager = javarosa("core.reference.ReferenceManager").instance()
        manager.addReferenceFactory(
            JProxy(javarosa("core.reference.ReferenceFactory"), dict=methods)
        )
        try:
            yield
        finally:
            manager.reset()


def _path(reference: Any) -> str:
    """Without the numbers of a repeat's entries."""
    return str(reference.toString(False))


class JavaRosaRecord:
    """Each call into Java costs microseconds, so only what can have changed is read again.

    A field goes by its key in `form.nodes`, or by its path. In a repeat it is the first entry's,
    until `go_to` chooses another.
    """

    engine = VERSION

    def __init__(self, form: XForm, watch: Watch) -> None:
        self.form = form
        self.watch = watch
        self._nodes = {**form.paths, **form.nodes}
        self._names: dict[str, list[str]] = {}
        """What each watched field is called, by its path."""
        self._pulldata = _pulldata(form.attachments) if "pulldata" in form.xml else None
        self._inside: dict[str, set[str]] = {}
        """The watched fields and the groups within each group that can be hidden."""
        self._can_be_hidden = set()
        for name in watch.values | watch.visible:
            path = self._nodes[name].path
            self._names.setdefault(path, []).append(name)
            way = [node.path for node in form.way_to(path) if "relevant" in node.bind]
            if way:
                self._can_be_hidden.add(name)
            groups = [group for group in way if group != path]
            for depth, group in enumerate(groups):
                self._inside.setdefault(group, set()).update(groups[depth + 1 :], [name])
        self._reach: dict[str, _Dependents] = {}
        self._entries: Mapping[str, int] = {}
        with self._reporting(), _serving(form.attachments):
            reader = java("java.io.StringReader")(form.xml)
            self._definition = javarosa("xform.parse.XFormParser")(reader).parse()
            self._blank = self._definition.getMainInstance().getRoot().deepCopy(True)
            self._initialise(is_new=True)

    def start_again(self) -> None:
        self._entries = {}
        self._open(None)

    def reopen(self) -> None:
        self._open(self.submission())

    def submission(self) -> str:
        serialised = javarosa("model.xform.XFormSerializingVisitor")()
        return bytes(serialised.serializeInstance(self._definition.getMainInstance())).decode()

    def close(self) -> None:
        """Nothing to do: Java's garbage collector frees the form."""

    def _open(self, draft: str | None) -> None:
        """As Collect does it: the form is parsed once, and a draft fills a copy of its blank."""
        with self._reporting(), _serving(self.form.attachments):
            instance, root = self._definition.getMainInstance(), self._blank.deepCopy(True)
            instance.setName(None)
            instance.setRoot(root)
            if draft:
                saved = javarosa("xform.parse.XFormParser").restoreDataModel(draft.encode(), None)
                root.populate(saved.getRoot(), self._definition)
            if localiser := self._definition.getLocalizer():
                localiser.setToDefault()
            self._initialise(is_new=draft is None)

    def _initialise(self, is_new: bool) -> None:
        model = javarosa("form.api.FormEntryModel")(self._definition)
        self._controller = javarosa("form.api.FormEntryController")(model)
        if self._pulldata:
            self._controller.addFunctionHandler(self._pulldata)
        self._recompute_all(is_new)
        self.go_to(self._entries)

    def go_to(self, entries: Mapping[str, int]) -> None:
        """Choose an entry of each repeat, by the repeat's path and counted from 0.

        An entry that does not exist yet is added when it is first used.
        """
        self._entries = entries
        self._elements: dict[str, Any] = {}
        self._indexes: dict[str, Any] = {}
        self._answers: dict[tuple[str, str], Any] = {}
        self._state: dict[str, Reading] = {}
        self._groups_shown: dict[str, Reading] = {}
        self._changed: set[str] = set()

    def _recompute_all(self, is_new: bool) -> None:
        factory = javarosa("core.model.instance.InstanceInitializationFactory")()
        self._definition.initialize(is_new, factory)

    def load(self, texts: Mapping[str, str]) -> list[str]:
        answers = {
            f: (self._answers.get((f, t)) or self._answer(f, t))[1] for f, t in texts.items()
        }
        self._state.clear()
        with self._reporting():
            for field, answer in answers.items():
                self.element(field).setAnswer(answer)
            self._recompute_all(is_new=False)
            refused = (
                f for f, answer in answers.items() if texts[f] and not self._accepts(f, answer)
            )
            return [field for field in refused if self.is_shown(field)]

    def _accepts(self, field: str, answer: Any) -> bool:
        if answer is None or "constraint" not in self._nodes[field].bind:
            return answer is not None
        return bool(self._definition.evaluateConstraint(self.element(field).getRef(), answer))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except JException as error:
            raise self._failure(error) from None

    def _failure(self, error: Any) -> ScoreformError:
        cause = f"JavaRosa cannot run this form: {' '.join(str(error).split())}"
        return ScoreformError(
            Problem(cause, "Correct the expression that it names.", self.form.file)
        )

    def element(self, name: str) -> Any:
        if (element := self._elements.get(name)) is None:
            element = self._definition.getMainInstance().getRoot()
            for node in self.form.way_to(self._nodes[name].path):
                entry = self._entries.get(node.path, 0)
                while (count := element.getChildMultiplicity(node.name)) <= entry:
                    with self._reporting():
                        self._definition.createNewRepeat(self._index(node.path, count))
                element = element.getChild(node.name, entry)
            self._elements[name] = element
        return element

    def index(self, name: str) -> Any:
        """The place of a question or note on the screens."""
        if name not in self._indexes:
            self.element(name)
            self._indexes[name] = self._index(self._nodes[name].path)
        return self._indexes[name]

    def _index(self, path: str, entry: int | None = None) -> Any:
        """In the chosen entries of the repeats around it. `entry` is for a repeat itself."""
        entries = {**self._entries, **({} if entry is None else {path: entry})}
        places, counts, parts = (java("java.util.ArrayList")() for _ in range(3))
        for place, part, own in self._screens[path]:
            places.add(JInt(place))
            counts.add(JInt(entries.get(own, 0) if own in self.form.repeats else -1))
            parts.add(part)
        return self._definition.buildIndex(places, counts, parts)

    @cached_property
    def _screens(self) -> dict[str, list[tuple[int, Any, str]]]:
        """By path, the way there through the form's body: each step's place, part and path."""
        ways: dict[str, list[tuple[int, Any, str]]] = {}
        waiting: list[tuple[Any, list[tuple[int, Any, str]]]] = [(self._definition, [])]
        while waiting:
            parent, way = waiting.pop()
            for place, part in enumerate(parent.getChildren() or ()):
                path = _path(part.getBind().getReference()) if part.getBind() else ""
                onward = [*way, (place, part, path)]
                ways.setdefault(path, onward)
                waiting.append((part, onward))
        return ways

    def prompt(self, name: str, language: str | None) -> Any:
        if language:
            self._controller.setLanguage(language)
        return self._controller.getModel().getQuestionPrompt(self.index(name))

    def label(self, field: str, language: str | None) -> str:
        with self._reporting():
            return str(self.prompt(field, language).getLongText() or "")

    def is_shown(self, field: str) -> bool:
        return bool(self.element(field).isRelevant())

    def is_required(self, field: str) -> bool:
        return bool(self.element(field).isRequired())

    def enter(self, field: str, text: str) -> bool:
        try:
            index, answer = self._answers.get((field, text)) or self._answer(field, text)
            if answer is None and text:
                return False
            if index is None:
                self.store(field, text)
                return True
            self._changed.add(field)
            return bool(self._controller.answerQuestion(index, answer, True) == _ACCEPTED)
        except JException as error:
            raise self._failure(error) from None

    def store(self, field: str, text: str) -> None:
        with self._reporting():
            self._changed.add(field)
            answer = self._answer(field, text)[1]
            self._definition.setValue(answer, self.element(field).getRef(), True)

    def _answer(self, field: str, text: str) -> tuple[Any, Any]:
        """The value as JavaRosa's answer, or none if the question's widget cannot give it."""
        node = self._nodes[field]
        index = self.index(field) if node.control else None
        if not text:
            answer = None
        elif node.control in ("select1", "select"):
            answer = self._selection(field, text)
        else:
            parser = javarosa("xform.util.XFormAnswerDataParser")
            answer = parser.getAnswerData(text, self.element(field).getDataType())
        # A filter may offer a choice now and not later.
        if len(self._answers) < _REMEMBERED_ANSWERS and not node.choice_filter:
            self._answers[field, text] = index, answer
        return index, answer

    def _selection(self, field: str, text: str) -> Any:
        """Several choices have spaces between them."""
        offered = {c.getValue(): c for c in self.prompt(field, None).getSelectChoices() or ()}
        if self._nodes[field].control == "select1":
            chosen = offered.get(text)
            return chosen and javarosa("core.model.data.SelectOneData")(chosen.selection())
        if not offered.keys() >= set(text.split()):
            return None
        ticked = java("java.util.ArrayList")([offered[each].selection() for each in text.split()])
        return javarosa("core.model.data.MultipleItemsData")(ticked)

    def choices(self, field: str) -> list[str]:
        """Those on offer now, also from an attached list."""
        with self._reporting():
            return [choice.getValue() for choice in self.prompt(field, None).getSelectChoices()]

    def text(self, field: str) -> str:
        """As a submission holds it. Empty if the field is hidden."""
        value = self.element(field).getValue()
        return "" if value is None or not self.is_shown(field) else value.uncast().getString()

    def read(self) -> Mapping[str, Reading]:
        state, groups, elements = self._state, self._groups_shown, self._elements
        if not state:
            self._read_afresh([*self.watch.values, *self.watch.visible, *self._inside])
            self._changed.clear()
        while self._changed:
            field = self._changed.pop()
            reach = self._reach.get(field) or self._dependents_of(field)
            for name in reach.groups:
                if elements[name].isRelevant() != groups[name]:
                    self._read_afresh([name, *self._inside[name]])
            for name in reach.visible:
                state[name] = elements[name].isRelevant()
            for name in reach.values:
                state[name] = self._value(name)
        return state

    def _read_afresh(self, names: Iterable[str]) -> None:
        for name in names:
            if name in self.watch.values:
                self._state[name] = self._value(name)
            else:
                shown = self._groups_shown if name in self._inside else self._state
                shown[name] = self.is_shown(name)

    def _value(self, name: str) -> str | float:
        element = self.element(name)
        value = element.getValue()
        if value is None or (name in self._can_be_hidden and not element.isRelevant()):
            return ""
        return reading(value.getDisplayText())

    def _dependents_of(self, field: str) -> _Dependents:
        """What depends on this field, according to JavaRosa's own dependency graph."""
        changed = {field, *self.form.nodes.keys() & self._nodes[field].clears}
        paths = {self._nodes[name].path for name in changed}
        with self._reporting():
            for name in changed:
                for fired in self._definition.triggerTriggerables(self.element(name).getRef()):
                    paths.update(map(_path, fired.getTriggerable().getTargets()))
        reached = {name for path in paths for name in self._names.get(path, ())}
        self._reach[field] = _Dependents(
            groups=tuple(paths.intersection(self._inside)),
            visible=tuple(reached & self.watch.visible - {field}),
            values=tuple(reached & self.watch.values),
        )
        return self._reach[field]


_SMALLEST_FORM = """
<h:html xmlns="http://www.w3.org/2002/xforms" xmlns:h="http://www.w3.org/1999/xhtml">
  <h:head><h:title>Warm-up</h:title><model>
    <instance><data id="warm-up"><a/><b/></data></instance>
    <bind nodeset="/data/a" type="decimal" constraint=". &gt; 0"/>
    <bind nodeset="/data/b" calculate="if(/data/a = '', '', round(/data/a, 1))"/>
  </model></h:head>
  <h:body><input ref="/data/a"><label>a</label></input></h:body>
</h:html>
"""


def warm_up() -> None:
    """Start Java and load JavaRosa's classes, which takes as long as many thousand cases."""
    record = JavaRosaRecord(XForm.parse(_SMALLEST_FORM, ""), Watch(frozenset("b"), frozenset()))
    record.enter("a", "1")
    record.read()
    record.reopen()
