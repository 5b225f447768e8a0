"""What Central reads from a form's XML, and the two things that publishing changes in it."""

import re
from collections.abc import Iterator, Mapping
from html import escape
from xml.etree import ElementTree

Fields = Mapping[str, str]
"""Each field's type by its path, in Central's terms."""

GROUPS = ("structure", "repeat")
ITEMSETS = "itemsets.csv"
"""The file that holds an XLSForm's sheet `external_choices`."""
EMBEDDED = re.compile(r"/score__(\w+)/")
"""In the path of a field that `embed` put into a host form."""

_ROOT = re.compile(r"(<instance>\s*<[^\s>]+)([^>]*)")
_VERSION = re.compile(r'\sversion="([^"]*)"')
_KEY = re.compile(r"""\sbase64RsaPublicKey=["']([^"']*)["']""")
_MANAGED = re.compile(r"\[encrypted:[^]]*\]")
"""What Central adds to the version when it puts in the key of an encrypted project."""


def version_of(xml: str) -> str:
    return _root(ElementTree.fromstring(xml)).get("version", "")


def id_of(xml: str) -> str:
    return _root(ElementTree.fromstring(xml)).get("id", "")


def title_of(xml: str) -> str:
    return ElementTree.fromstring(xml).findtext("{*}head/{*}title", "")


def is_adapted_from(xml: str, base: str) -> bool:
    """Whether a form's note about its score has the base's title under a heading.

    That is its line "Adapted from", in any language. Central holds no other sign of it.
    """
    titles = "|".join(re.escape(note[0].strip("*")) for note in _about(base))
    named = re.compile(rf"\*\*[^*]+\*\*\W+(?:{titles})\W*")
    return bool(titles) and any(named.fullmatch(line) for note in _about(xml) for line in note[1:])


def _about(xml: str) -> Iterator[list[str]]:
    """The paragraphs of that note in each language. The first is the score's title."""
    for text in ElementTree.fromstring(xml).iterfind(".//{*}translation/{*}text"):
        if text.get("id", "").endswith("note__about:label"):
            yield text.findtext("{*}value", "").split("\n\n")


def languages_of(xml: str) -> set[str]:
    return set(re.findall(r'<translation lang="[^"]*\(([\w-]+)\)"', xml))


def files_of(xml: str) -> set[str]:
    """The pictures, sound and lists that the form needs beside it."""
    root = ElementTree.fromstring(xml)
    places = [node.get("src") or node.text or "" for node in root.iterfind("{*}head//*")]
    named = (re.fullmatch("jr://(?:images|audio|video|file|file-csv)/(.+)", p) for p in places)
    files = {found[1] for found in named if found} - {"-"}  # pyxform's mark for none.
    return files | ({ITEMSETS} if root.findall(".//{*}input[@query]") else set())


def properties_of(xml: str) -> list[str]:
    """Those that the form saves to an entity."""
    return re.findall(r'\sentities:saveto="([^"]*)"', xml)


def fields_of(xml: str) -> Fields:
    document = ElementTree.fromstring(xml)
    types = {bind.get("nodeset"): bind.get("type") for bind in document.iterfind(".//{*}bind")}
    types |= {repeat.get("nodeset"): "repeat" for repeat in document.iterfind(".//{*}repeat")}
    root = _root(document)

    def within(parent: ElementTree.Element, above: str) -> Iterator[tuple[str, str]]:
        for node in parent:
            path = f"{above}/{_tag(node)}"
            yield path, types.get(f"/{_tag(root)}{path}") or "structure"
            yield from within(node, path)

    return dict(within(root, ""))


def own_key_of(xml: str) -> str:
    """The key that the form's author put in, unlike one that Central adds to every version."""
    found = _KEY.search(xml)
    return found[1] if found and not is_managed(version_of(xml)) else ""


def is_managed(version: str) -> bool:
    return bool(_MANAGED.search(version))


def as_uploaded(version: str) -> str:
    return _MANAGED.sub("", version)


def with_key(xml: str, key: str) -> str:
    """A form that has a key keeps it."""
    if not key or _KEY.search(xml):
        return xml
    if not re.search(r"<submission\s", xml):
        xml = xml.replace("</model>", "<submission /></model>", 1)
    return xml.replace("<submission ", f'<submission base64RsaPublicKey="{key}" ', 1)


def with_version(xml: str, version: str) -> str:
    attribute = f' version="{escape(version)}"'
    return _ROOT.sub(lambda root: root[1] + _VERSION.sub("", root[2]) + attribute, xml, count=1)


def is_same(theirs: str, ours: str) -> bool:
    """Compare by content, since an approval changes a form but not its fingerprint."""
    return bool(theirs) and (own_key_of(theirs), _bare(theirs)) == (own_key_of(ours), _bare(ours))


def _bare(xml: str) -> str:
    return re.sub(r"<submission\s*/>", "", _KEY.sub("", with_version(xml, "")))


def _root(document: ElementTree.Element) -> ElementTree.Element:
    return document.findall("{*}head/{*}model/{*}instance/*")[0]


def _tag(node: ElementTree.Element) -> str:
    return node.tag.rpartition("}")[2]
