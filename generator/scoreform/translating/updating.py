"""Changing a user's PO files without losing a word that a translator wrote."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from scoreform.i18n.po import Message, PoFile
from scoreform.i18n.texts import advice
from scoreform.i18n.translation import Rendering


def with_translations(file: PoFile, new: Iterable[Message]) -> PoFile:
    """The file with these translations put in. Any that they replace is kept as a comment."""
    messages = list(file.messages)
    # Where a text is both set aside and in use, the one in use is meant.
    order = sorted(enumerate(messages), key=lambda numbered: not numbered[1].obsolete)
    places = {(message.place, message.source): place for place, message in order}
    for message in new:
        place = places.get((message.place, message.source))
        if place is None:
            messages.append(message)
            continue
        old = messages[place]
        differs = old.translation.strip() not in ("", message.translation)
        earlier = [f"Earlier translation: {old.translation}"] if differs else []
        messages[place] = replace(message, comments=(*old.comments, *earlier))
    return replace(file, messages=tuple(messages))


def updated(file: PoFile, renderings: Sequence[Rendering]) -> PoFile:
    """The file's own translations and the texts that need work, then what is no longer used.

    A sound translation from a base or from scoreform is not copied, so that its corrections
    keep arriving.
    """
    in_use = {(m.place, m.source): m for m in file.messages if not m.obsolete}
    own = set(file.messages)
    notes = {place: (note,) for place, note in advice().items()}
    messages, used = [], set()
    for rendering in renderings:
        text, offered = rendering.text, rendering.message
        message = in_use.get((text.place, text.source))
        if offered and offered.source == text.source and offered in own:
            used.add(offered)
        elif rendering.state == "translated" and not message:
            continue
        message = message or Message(text.place, text.source, notes=notes.get(text.place, ()))
        used.add(message)
        if offered and not message.translation.strip():
            message = _filled(message, offered, rendering, offered in own)
        messages.append(message)
    unused = [m for m in file.messages if m not in used and (m.translation or m.comments)]
    return replace(file, messages=(*messages, *(replace(m, obsolete=True) for m in unused)))


def _filled(message: Message, offered: Message, rendering: Rendering, is_own: bool) -> Message:
    if rendering.state == "translated" and not is_own:
        return message
    is_outdated = rendering.state == "outdated"
    return replace(
        message,
        translation=offered.translation,
        fuzzy=is_outdated or offered.fuzzy,
        comments=tuple(dict.fromkeys([*message.comments, *offered.comments])),
        notes=(f"This translates an earlier text: {offered.source}",)
        if is_outdated
        else message.notes,
    )
