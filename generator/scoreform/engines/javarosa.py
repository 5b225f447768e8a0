"""A form open in JavaRosa, the engine of ODK Collect, driven as Collect drives it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from jpype import JException, JProxy

from scoreform.engines.jvm import VERSION, java, javarosa
from scoreform.engines.protocol import Reading, Watch, reading
from scoreform.engines.xform import XForm
from scoreform.system.errors import Problem, ScoreformError

_ACCEPTED = 0
_REMEMBERED_ANSWERS = 20_000


class _Dependents(NamedTuple):
    """What can change when one field does."""

    groups: tuple[str, ...]
    visible: tuple[str, ...]
    values: tuple[str, ...]


@cache
def _pulldata() -> Any:
    """Collect adds this function to JavaRosa. With no attachments to search, it finds nothing."""
    methods = {
        "getName": lambda: "pulldata",
        "getPrototypes": lambda: java("java.util.ArrayList")(),
        "rawArgs": lambda: True,
        "realTime": lambda: False,
        "eval": lambda *_: "",
    }
    return JProxy(javarosa("core.model.condition.IFunctionHandler"), dict=methods)


class JavaRosaRecord:
    """Each call into Java costs microseconds, so only what can have changed is read again."""

    engine = VERSION

    def __init__(self, form: XForm, watch: Watch) -> None:
        self.form = form
        self.watch = watch
        self._inside: dict[str, set[str]] = {}
        """The watched fields and the groups within each group that can be hidden."""
        self._can_be_hidden = set()
        for name in watch.values | watch.visible:
            way = [n for n in (*form.groups_around(name), name) if "relevant" in form.nodes[n].bind]
            if way:
                self._can_be_hidden.add(name)
            for depth, group in enumerate(way):
                if group != name:
                    self._inside.setdefault(group, set()).update(way[depth + 1 :], [name])
        self._reach: dict[str, _Dependents] = {}
        self.start_again()

    def start_again(self) -> None:
        self._open(None)

    def reopen(self) -> None:
        self._open(self.submission())

    def submission(self) -> str:
        serialised = javarosa("model.xform.XFormSerializingVisitor")()
        return bytes(serialised.serializeInstance(self._definition.getMainInstance())).decode()

    def close(self) -> None:
        """Nothing to do: Java's garbage collector frees the form."""

    def _open(self, draft: str | None) -> None:
        with self._reporting():
            readers = [java("java.io.StringReader")(xml) for xml in (self.form.xml, draft) if xml]
            self._definition = javarosa("xform.parse.XFormParser")(*readers).parse()
            model = javarosa("form.api.FormEntryModel")(self._definition)
            self._controller = javarosa("form.api.FormEntryController")(model)
            if "pulldata" in self.form.xml:
                self._controller.addFunctionHandler(_pulldata())
            self._recompute_all(is_new=draft is None)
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
        if answer is None or "constraint" not in self.form.nodes[field].bind:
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
            for step in self.form.nodes[name].path.split("/")[2:]:
                element = element.getChild(step, 0)
            self._elements[name] = element
        return element

    def index(self, name: str) -> Any:
        """The place of a question or note on the screens."""
        if not self._indexes:
            model = self._controller.getModel()
            index = model.incrementIndex(
                javarosa("core.model.FormIndex").createBeginningOfFormIndex()
            )
            while index.isInForm():
                if (reference := index.getReference()) is not None:
                    self._indexes.setdefault(reference.getNameLast(), index)
                index = model.incrementIndex(index)
        return self._indexes[name]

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
        node = self.form.nodes[field]
        index = self.index(field) if node.control else None
        if not text:
            answer = None
        elif node.control in ("select1", "select"):
            choices = self.prompt(field, None).getSelectChoices()
            chosen = next((choice for choice in choices if choice.getValue() == text), None)
            answer = chosen and javarosa("core.model.data.SelectOneData")(chosen.selection())
            if chosen and node.control == "select":
                ticked = java("java.util.ArrayList")([chosen.selection()])
                answer = javarosa("core.model.data.MultipleItemsData")(ticked)
        else:
            parser = javarosa("xform.util.XFormAnswerDataParser")
            answer = parser.getAnswerData(text, self.element(field).getDataType())
        if len(self._answers) < _REMEMBERED_ANSWERS:
            self._answers[field, text] = index, answer
        return index, answer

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
        changed = {field, *self.form.nodes.keys() & self.form.nodes[field].clears}
        reached = set(changed)
        with self._reporting():
            for name in changed:
                for fired in self._definition.triggerTriggerables(self.element(name).getRef()):
                    reached.update(
                        target.getNameLast() for target in fired.getTriggerable().getTargets()
                    )
        self._reach[field] = _Dependents(
            groups=tuple(reached.intersection(self._inside)),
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
