"""Following what reads what."""

from collections.abc import Callable, Iterable


def reachable(starts: Iterable[str], next_of: Callable[[str], Iterable[str]]) -> set[str]:
    """These names and all that they lead to. A circle does no harm."""
    found, waiting = set(), list(starts)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += next_of(name)
    return found
