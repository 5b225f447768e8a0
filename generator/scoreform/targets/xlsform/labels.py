"""Labels in ODK's Markdown, in which users' text stays text."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words, filled_in
from scoreform.logic.terms import Field
from scoreform.program.nodes import Colour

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

_COLOURS: dict[Colour, str] = {
    "red": "#b71c1c",
    "orange": "#e65100",
    "yellow": "#c79a00",
    "green": "#1b5e20",
    "blue": "#0d47a1",
    "grey": "#424242",
}


class Markup(str):
    """Text that is escaped already."""

    __slots__ = ()


def escape(text: str) -> Markup:
    if isinstance(text, Markup):
        return text
    return Markup(re.sub(r"([*_#])", r"\\\1", _MARKUP.sub(_BREAK, text)).replace("`", "'"))


@dataclass(frozen=True)
class LabelRenderer:
    """One language of a form."""

    localised: LocalisedScore
    words: Words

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

    def coloured(self, text: str, colour: Colour) -> Markup:
        # Enketo loses text inside a span that holds `>`, so only a dot is in it.
        return Markup(f'<span style="color:{_COLOURS[colour]}">●</span> {escape(text)}')

    def value_of(self, field: Field) -> Markup:
        return Markup(f"${{{field.name}}}")

    def paragraphs(self, *texts: str) -> Markup:
        return Markup("\n\n".join(map(escape, texts)))
