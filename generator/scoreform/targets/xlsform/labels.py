"""Labels in ODK's Markdown, in which users' text stays text."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words, filled_in
from scoreform.logic.terms import Field, Term
from scoreform.program.nodes import Colour
from scoreform.targets.xlsform.xpath import xpath

_BREAK = "\u200b"
"""A zero-width space. It breaks up what ODK would read as markup, and cannot be seen."""

_MARKUP = re.compile(
    r"(?<=[$])(?=\{)"  # A reference to a field.
    r"|(?<=instance)(?=\s*\()"  # An expression.
    r"|(?<=[<&])(?=\S)"  # A tag or an entity.
    r"|(?<=\])(?=[(:])"  # A link.
    r"|(?<=\\)"  # An escape.
    r"|^(?=[->+=~|]|\d+[.)]\s)"  # A quotation or a list.
)

COLOURS: dict[Colour, str] = {
    "red": "#b71c1c",
    "orange": "#e65100",
    "yellow": "#c79a00",
    "green": "#1b5e20",
    "blue": "#0d47a1",
    "grey": "#424242",
}
SHAPES: dict[Colour, str] = {
    "red": "⬣",
    "orange": "▲",
    "yellow": "◆",
    "green": "●",
    "blue": "■",
    "grey": "▬",
}
"""As on paper."""
UNDECIDED_SHAPE = "◐"
LOOKALIKES = {"*": "∗", "_": "＿", "#": "＃"}
"""Only some engines read Markdown in a value that a label shows, so escaping it does not work."""

PHRASES = "phrases__list"
"""The list of choices that holds the words which come and go within a line."""


class Markup(str):
    """Text that is escaped already."""

    __slots__ = ()


def escape(text: str) -> Markup:
    if isinstance(text, Markup):
        return text
    return Markup(re.sub(r"([*_#])", r"\\\1", _MARKUP.sub(_BREAK, text)).replace("`", "'"))


def unescaped(text: str) -> str:
    """For the messages that Collect shows as plain text."""
    return re.sub(r"\\([*_#])", r"\1", text)


@dataclass(frozen=True)
class LabelRenderer:
    """One language of a form."""

    localised: LocalisedScore
    words: Words
    phrases: dict[str, str] = field(default_factory=dict)
    """What `only_if` has been given so far, by name."""

    @property
    def phrase_column(self) -> str:
        return f"text_{self.localised.language.replace('-', '_')}"

    def say(self, phrase: str, /, **values: str) -> Markup:
        """A fixed phrase in which only the values that are `Markup` stay unescaped."""
        return self._around(lambda held: self.localised.say(phrase, **held), values)

    def fill(self, text: str, values: Mapping[str, str]) -> Markup:
        """The same for an author's text with placeholders."""
        return self._around(partial(filled_in, text), values)

    def _around(
        self, write: Callable[[Mapping[str, str]], str], values: Mapping[str, str]
    ) -> Markup:
        markup = [value for value in values.values() if isinstance(value, Markup)]
        # Control characters, which no text can hold, keep their places during the escaping.
        held = {
            name: f"\0{markup.index(value)}\0" if isinstance(value, Markup) else value
            for name, value in values.items()
        }
        # JavaRosa drops an ordinary space between two references.
        spaced = escape(write(held)).replace("\0 \0", "\0\xa0\0")
        return Markup(re.sub("\0(\\d+)\0", lambda place: markup[int(place[1])], spaced))

    def bold(self, text: str) -> Markup:
        return Markup(f"**{escape(text)}**")

    def heading(self, *texts: str) -> Markup:
        """Collect makes a heading only of a label that is one line."""
        return Markup(f"### {self.joined(*texts)}")

    def joined(self, *texts: str) -> Markup:
        return Markup(" ".join(map(escape, filter(None, texts))))

    def shape(self, colour: Colour | None) -> Markup:
        # Enketo loses text inside a span that holds `>`, so only the shape is in it.
        shape = SHAPES[colour] if colour else UNDECIDED_SHAPE
        return Markup(f'<span style="color:{COLOURS[colour or "grey"]}">{shape}</span>')

    def only_if(self, shown: Term, name: str, text: str) -> Markup:
        """pyxform finds it only if a space follows, and no lone quotation mark comes before."""
        plain = _MARKUP.sub(_BREAK, text.strip()).translate(str.maketrans({**LOOKALIKES, "`": "'"}))
        if not plain:
            return Markup()
        # JavaRosa drops the space between two values, and pyxform one at the end of a cell.
        self.phrases[name] = f"{plain} {_BREAK}"
        chosen = f"name = if({xpath(shown)}, '{name}', '')"
        return Markup(f"instance('{PHRASES}')/root/item[{chosen}]/{self.phrase_column}")

    def value_of(self, field: Field) -> Markup:
        return Markup(f"${{{field.name}}}")

    def paragraphs(self, *texts: str) -> Markup:
        return Markup("\n\n".join(map(escape, texts)))
