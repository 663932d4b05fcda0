"""What a command that goes through many files says on standard error."""

from skelexp.display.terminal import printable
from skelexp.errors import DataError
from skelexp.progress import announce


class Messages:
    def __init__(self) -> None:
        self._said: set[str] = set()
        self.status = 0
        """The command's exit status."""

    def say(self, note: str) -> None:
        """Once, however many files it holds for."""
        if note not in self._said:
            self._said.add(note)
            announce(printable(note))

    def complain(self, error: DataError) -> None:
        announce(f"error: {printable(error)}")
        self.status = 1
