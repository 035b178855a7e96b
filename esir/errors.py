"""Every error that esir raises on purpose. Each message gives the cause and, if there is one, the cure."""

from os import PathLike


class EsirError(Exception):
    """The base class: the command line prints its message and exits 1."""


class UsageError(EsirError):
    """An argument that cannot be acted on, such as an unknown model or field."""


class InputError(EsirError):
    """A file that cannot be read, printed as `file:line: problem`."""

    def __init__(self, path: str | PathLike[str], problem: str, line: int | None = None) -> None:
        super().__init__(path, problem, line)
        self.path, self.problem, self.line = path, problem, line

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else f"{self.path}"
        return f"{place}: {self.problem}"


class EngineError(EsirError):
    """The server refused a request or gave part of an answer."""


class EngineUnavailable(EngineError):
    """The server could not be reached or started."""


class NotFound(EsirError):
    """No such collection, recording or segment."""


class MissingExtra(EsirError):
    """A feature whose optional dependencies are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(f'{feature} needs the {extra} extra; in the esir folder: pip install ".[{extra}]"')
