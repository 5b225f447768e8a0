"""One screen of a form, as JavaRosa shows it. It runs in a worker, and keeps nothing."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from scoreform.engines.javarosa import JavaRosaRecord
from scoreform.engines.protocol import Watch
from scoreform.engines.xform import XForm
from scoreform.program.fields import DRAW
from scoreform.program.media import LIST_TYPES
from scoreform.targets.xlsform.rows import Form

# ODK Collect has its own words for these, in the language of the phone.
_REQUIRED = "An answer is required."
_INVALID = "This answer is not valid."
_MARKDOWN = re.compile(
    r"\\(?P<sign>[*_#])"
    r"|^### (?P<heading>.*)"
    r"|\*\*(?P<bold>(?:\\.|[^*\\])+)\*\*"
    r'|<span style="color:(?P<colour>#[0-9a-f]{6})">(?P<coloured>[^<]*)</span>'
    r"|(?P<gap>\n\n)"
    r"|[^\\*<\n]+|.",
    re.DOTALL,
)


class PhoneForm(NamedTuple):
    xml: str
    lists: tuple[tuple[str, bytes], ...]
    """The files that its choices come from."""

    @classmethod
    def of(cls, form: Form) -> "PhoneForm":
        lists = (m for m in form.attachments if m.media_type in LIST_TYPES.values())
        return cls(form.xml, tuple((media.name, media.content) for media in lists))


@dataclass(frozen=True)
class Widget:
    name: str
    kind: str
    """`heading`, `note`, `select1`, `select`, or an input's type, such as `int`."""
    label: str
    hint: str = ""
    is_required: bool = False
    is_compact: bool = False
    media: tuple[str, str] = ("", "")
    """The names of its picture and its sound."""
    choices: tuple[tuple[str, Markup, tuple[str, str]], ...] = ()
    answer: str = ""
    refusal: str = ""
    clears: tuple[str, ...] = ()


@dataclass(frozen=True)
class PhoneScreen:
    place: int
    widgets: tuple[Widget, ...]
    previous: int | None
    is_last: bool
    draw: str
    """The form's random number, if it has one. Pass it back among the answers to keep it."""


def screen_of(
    form: PhoneForm, language: str, answers: Mapping[str, str], wanted: int
) -> PhoneScreen:
    """Enter the answers from the start, and go on to the screen `wanted` or the next shown.

    Like the phone, it stops at an earlier screen whose answers are refused.
    """
    phone = _Phone(_parsed(form), language, answers)
    screens = phone.screens()
    passed: list[int] = []
    for place, names in enumerate(screens):
        refused = [name for name in names if not phone.takes(name)]
        if not phone.shows_any(names):
            continue
        passed.append(place)
        if refused or place >= wanted:
            break
    place = passed[-1]
    widgets = phone.widgets(screens[place], refused if place < wanted else [])
    previous = passed[-2] if passed[1:] else None
    return PhoneScreen(place, tuple(widgets), previous, place == len(screens) - 1, phone.draw())


def updated(form: PhoneForm, before: Mapping[str, str], sent: Mapping[str, str]) -> dict[str, str]:
    """The answers after a change, less the earlier ones that the form then clears.

    Each screen is drawn from a new record, so the engine itself never sees an answer change.
    """
    nodes = _parsed(form).nodes
    changed = {name: text for name, text in sent.items() if text != before.get(name, "")}
    cleared = {other: "" for name in changed.keys() & nodes.keys() for other in nodes[name].clears}
    return {**before, **sent, **cleared, **changed}


def as_html(markdown: str) -> Markup:
    """The little of ODK's Markdown that the forms use. Everything else stays text."""

    def part(found: re.Match[str]) -> Markup:
        if found["heading"]:
            return Markup("<big><strong>{}</strong></big>").format(as_html(found["heading"]))
        if found["bold"]:
            return Markup("<strong>{}</strong>").format(as_html(found["bold"]))
        if found["colour"]:  # The page's policy allows no style attribute.
            return Markup('<font color="{colour}">{coloured}</font>').format(**found.groupdict())
        return (
            Markup('<span class="gap"></span>')
            if found["gap"]
            else escape(found["sign"] or found[0])
        )

    return Markup().join(map(part, _MARKDOWN.finditer(markdown)))


def _choices(prompt: Any) -> Iterator[tuple[str, Markup, tuple[str, str]]]:
    for choice in prompt.getSelectChoices() or ():
        image, sound = (
            _file(prompt.getSpecialFormSelectChoiceText(choice, kind))
            for kind in ("image", "audio")
        )
        yield choice.getValue(), as_html(prompt.getSelectChoiceText(choice)), (image, sound)


def _file(address: object) -> str:
    """`jr://images/rash.png` is rash.png. pyxform writes a dash where a language has none."""
    return str(address or "").rpartition("/")[2].removeprefix("-")


@lru_cache(maxsize=1)
def _parsed(form: PhoneForm) -> XForm:
    return replace(XForm.parse(form.xml, "the form"), attachments=dict(form.lists))


class _Phone(JavaRosaRecord):
    def __init__(self, form: XForm, language: str, answers: Mapping[str, str]) -> None:
        super().__init__(form, Watch(frozenset(), frozenset()))
        self.answers = answers
        self._controller.setLanguage(next(n for n in form.languages if n.endswith(f"({language})")))
        if answers.get(DRAW) and DRAW in form.nodes:
            self.store(DRAW, answers[DRAW])

    def screens(self) -> list[list[str]]:
        """The groups, questions and notes of each. Every outer group is one screen."""
        screens: dict[str, dict[str, None]] = {}
        for name, node in self.form.nodes.items():
            if node.control:
                way = [*self.form.groups_around(name), name]
                screens.setdefault(way[0], {}).update(dict.fromkeys(way))
        return [list(names) for names in screens.values()]

    def shows_any(self, names: list[str]) -> bool:
        return any(self.form.nodes[name].control and self.is_shown(name) for name in names)

    def takes(self, name: str) -> bool:
        """Enter its answer if it is a question that is shown. False if the form refuses it."""
        if not (self._can_be_answered(name) and self.is_shown(name)):
            return True
        return self.enter(name, self._answer_to(name).strip())

    def _can_be_answered(self, name: str) -> bool:
        """The page has no scanner."""
        node = self.form.nodes[name]
        return node.is_question and node.bind.get("type") != "barcode"

    def draw(self) -> str:
        return self._held(DRAW) if DRAW in self.form.nodes else ""

    def widgets(self, names: list[str], refused: list[str]) -> Iterator[Widget]:
        for name in filter(self.is_shown, names):
            node = self.form.nodes[name]
            if not node.control:
                caption = self._controller.getModel().getCaptionPrompt(self.index(name))
                if heading := caption.getLongText():
                    yield Widget(name, "heading", as_html(heading))
                continue
            prompt = self.prompt(name, None)
            texts = as_html(self.label(name, None)), as_html(prompt.getHelpText() or "")
            media = _file(prompt.getImageText()), _file(prompt.getAudioText())
            widget = Widget(name, "note", *texts, media=media)
            if self._can_be_answered(name):
                widget = replace(
                    widget,
                    kind=node.control if node.control.startswith("select") else node.bind["type"],
                    is_required=self.is_required(name),
                    is_compact=bool(prompt.getAppearanceHint()),
                    choices=tuple(_choices(prompt)),
                    answer=self._answer_to(name),
                    clears=node.clears,
                )
            if name in refused and widget.answer.strip():
                widget = replace(widget, refusal=as_html(prompt.getConstraintText() or _INVALID))
            elif name in refused:
                message = prompt.getSpecialFormQuestionText("jr:requiredMsg")
                widget = replace(widget, refusal=as_html(message or _REQUIRED))
            yield widget

    def _answer_to(self, name: str) -> str:
        return self.answers[name] if name in self.answers else self._held(name)

    def _held(self, name: str) -> str:
        value = self.element(name).getValue()
        return str(value.uncast().getString()) if value else ""
