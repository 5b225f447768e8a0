"""PO files, read strictly and written with all that a translator put in them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NoReturn

from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import read_text

MAX_BYTES = 5_000_000
FORMAT_HEADER = "X-Scoreform-Format"

_STRING = re.compile(r'(?:(msgctxt|msgid|msgstr)[ \t]*)?("(?:[^"\\]|\\.)*")')
_MAY_FOLLOW = {
    "#": ("#", "msgctxt", "msgid"),
    "msgctxt": ("", "msgid"),
    "msgid": ("", "msgstr"),
    "msgstr": ("", "#", "msgctxt", "msgid"),
}
"""The kinds of line that may come next. The empty kind continues a string."""


@dataclass(frozen=True)
class Message:
    place: str
    source: str
    translation: str = ""
    fuzzy: bool = False
    obsolete: bool = False
    comments: tuple[str, ...] = ()
    """The translator's own."""
    notes: tuple[str, ...] = ()
    """scoreform's, for the translator."""
    line: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class PoFile:
    path: Path
    header: Message
    messages: tuple[Message, ...] = ()

    def text(self) -> str:
        return "\n".join("".join(_lines(message)) for message in (self.header, *self.messages))


def new_po(path: Path, language: str) -> PoFile:
    fields = {
        "Language": language.replace("-", "_"),
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=UTF-8",
        "Content-Transfer-Encoding": "8bit",
        FORMAT_HEADER: "1",
    }
    header = "".join(f"{name}: {value}\n" for name, value in fields.items())
    return PoFile(path, Message("", "", header))


def read_po(path: Path, language: str) -> PoFile:
    """A file that does not exist is empty."""
    header, messages = new_po(path, language).header, dict[object, Message]()
    for message in _parse(path, read_text(path, MAX_BYTES)) if path.is_file() else ():
        key = (message.place, message.source, message.line if message.obsolete else None)
        if key in messages:
            cause = f"This text is translated twice; the first is on line {messages[key].line}."
            _refuse(path, message.line, cause, "Keep one.")
        elif message.source:
            messages[key] = message
        else:
            _check_header(path, header := message, language)
    return PoFile(path, header, tuple(messages.values()))


def _check_header(path: Path, header: Message, language: str) -> None:
    fields = dict(re.findall(r"(?m)^([\w-]+): *(\S+)", header.translation))
    if fields.get(FORMAT_HEADER, "1") != "1":
        _refuse(path, header.line, "This file is in a later format.", "Use a newer scoreform.")
    stated = fields.get("Language", language)
    if re.split("[-_@]", stated.lower())[0] != language.split("-")[0]:
        cause = f"Its name says that it is in '{language}', but its header says '{stated}'."
        _refuse(path, header.line, cause, "Correct the name or the header.")


@lru_cache(32)  # The local page reads the same files after every edit.
def _parse(path: Path, text: str) -> tuple[Message, ...]:
    """Babel's own reader drops repeated messages and unfamiliar headers, and passes over slips."""
    from babel.messages.pofile import unescape

    lines = [line.strip() for line in re.split("\r\n?|\n", text)]
    entries: list[dict[str, list[str]]] = [defaultdict(list)]
    msgid_lines = []
    for number, kind, content in _tokens(path, lines):
        if "msgstr" in entries[-1] and kind != "msgstr":
            entries.append(defaultdict(list))
        if kind == "msgid" and kind not in entries[-1]:
            msgid_lines.append(number)
        entries[-1][kind].append(content if kind.startswith("#") else unescape(content))
    if not msgid_lines and entries[0]:  # Comments alone are kept, as the header's.
        msgid_lines.append(1)
    return tuple(
        Message(
            place="".join(entry["msgctxt"]),
            source="".join(entry["msgid"]),
            translation="".join(entry["msgstr"]),
            fuzzy="fuzzy" in map(str.strip, ",".join(entry["#,"]).split(",")),
            obsolete=lines[line - 1].startswith("#~"),
            comments=tuple(entry["#"]),
            notes=tuple(filter(None, entry["#."])),
            line=line,
        )
        for entry, line in zip(entries, msgid_lines, strict=False)
    )


def _tokens(path: Path, lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """Each line's number, the keyword or the comment mark that it belongs to, and its content."""
    last = "#"
    for number, written in enumerate(lines, 1):
        line = written.removeprefix("#~").strip()
        if not line or written.startswith(("#|", "#~|", "#:")):  # Left by translators' tools.
            continue
        if line.startswith("#"):
            mark = line[:2] if line.startswith(("#,", "#.")) else "#"
            kind, token = "#", (mark, line.removeprefix(mark).strip())
        elif string := _STRING.fullmatch(line):
            kind, token = string[1] or "", (string[1] or last, string[2])
        else:
            fix = 'Write msgstr "the text", in straight quotes, with \\" for a quote inside it.'
            _refuse(path, number, "This line cannot be read.", fix)
        if kind not in _MAY_FOLLOW[last]:
            fix = "Give each text one msgctxt, one msgid and one msgstr, in that order."
            _refuse(path, number, "This line is out of place.", fix)
        last = kind or last
        yield number, *token
    if last in ("msgctxt", "msgid"):
        _refuse(path, len(lines), "The last text has no msgstr.", "Add it.")


def _lines(message: Message) -> Iterator[str]:
    from babel.messages.pofile import normalize

    yield from (f"# {' '.join(comment.split())}".strip() + "\n" for comment in message.comments)
    yield from (f"#. {' '.join(note.split())}\n" for note in message.notes)
    if message.fuzzy:
        yield "#, fuzzy\n"
    prefix = "#~ " if message.obsolete else ""
    strings = {"msgctxt": message.place, "msgid": message.source, "msgstr": message.translation}
    for keyword, string in strings.items():
        if string or keyword != "msgctxt":
            yield f"{prefix}{keyword} {normalize(string, prefix, width=98)}\n"


def _refuse(path: Path, line: int | None, cause: str, fix: str) -> NoReturn:
    raise ScoreformError(Problem(cause, fix, path, line))
