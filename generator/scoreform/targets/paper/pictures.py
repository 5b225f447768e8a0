"""The logo, and the pictures of questions, choices and results, as addresses within a page."""

from base64 import b64encode
from pathlib import Path

from scoreform.program.media import IMAGE_TYPES, Media
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError
from scoreform.targets.paper.pdf import to_pdf

_LARGEST_LOGO = 2_000_000
_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}


def picture_addresses(program: Program) -> dict[Media, str]:
    """Of each picture whose file is at hand."""
    addresses = {}
    for media in program.media.values():
        if media.content and media.media_type in IMAGE_TYPES.values():
            if not (address := _address(media.content)):
                fix = "Open it, and save it again as PNG or JPEG."
                raise ScoreformError(Problem("This picture cannot be printed.", fix, media.name))
            addresses[media] = address
    return addresses


def logo_address(path: Path) -> str:
    fix = "Give a PNG or JPEG file of up to 2 MB."
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_LOGO + 1)
    except OSError as error:
        raise ScoreformError(
            Problem(f"The logo cannot be read: {error.strerror}.", fix, path)
        ) from None
    if len(content) > _LARGEST_LOGO:
        raise ScoreformError(Problem("The logo is too large.", fix, path))
    if not (address := _address(content)):
        raise ScoreformError(Problem("The logo is not a picture that can be printed.", fix, path))
    return address


def _address(content: bytes) -> str | None:
    """None for a damaged picture, which both engines would leave out without a word."""
    kind = next((kind for start, kind in _SIGNATURES.items() if content.startswith(start)), None)
    address = f"data:{kind};base64,{b64encode(content).decode()}"
    is_printed = kind and b"/Subtype /Image" in to_pdf(f'<img src="{address}" width="9">')
    return address if is_printed else None
