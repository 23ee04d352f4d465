"""What users are told: the one error that they are meant to see, and the sentence that errors and notes are made of."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self


class Message(str):
    """An error's or a note's words. As a string it reads as a terminal shows it, with its flag at the end.

    >>> said = Message("Choose another column.", flag="--target", key="no-labels")
    >>> said, said.plain
    ('Choose another column (--target).', 'Choose another column.')
    """

    plain: str  # without the flag, for a page, which has a control in its place
    flag: str  # what settles it on the command line, such as "--join order"
    key: str  # which message this is, so that no code has to look at the words

    def __new__(cls, text: str, flag: str = "", key: str = "") -> Self:
        self = super().__new__(cls, f"{text.removesuffix('.')} ({flag})." if flag else text)
        self.plain, self.flag, self.key = str(text), flag, key
        return self

    def __getnewargs__(self) -> tuple[str, str, str]:  # type: ignore[override]
        return self.plain, self.flag, self.key


class HalflabelError(ValueError):
    """Input or settings that cannot be used. The message names the cause and the remedy, in plain text."""

    def __init__(self, text: str, flag: str = "") -> None:
        self.message = text if isinstance(text, Message) and not flag else Message(text, flag)
        super().__init__(self.message)


def plain(said: str | Exception) -> str:
    """An error or a note as a page shows it, without its flag."""
    if isinstance(said, HalflabelError):
        said = said.message
    return said.plain if isinstance(said, Message) else str(said)


@contextmanager
def extra(name: str, needed_by: str) -> Iterator[None]:
    """Wrap the imports of an optional library in this, so that its absence is reported with the install command."""
    try:
        yield
    except ImportError as error:
        command = f'pip install ".[{name}]"'
        raise HalflabelError(
            f"{needed_by} needs the {name} extra. In Halflabel's folder, add it with: {command} (or: uv {command})"
        ) from error
