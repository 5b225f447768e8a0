"""The callback by which a long task reports its progress."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, task: str, done: int, total: int | None, /) -> None: ...


def silently(task: str, done: int, total: int | None, /) -> None:
    """The default for callers that show nothing."""
