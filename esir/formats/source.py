"""An input file as text: unpacked, decoded, and held to the limits. Every reader starts here."""

import gzip
import io
import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import AnyStr, BinaryIO, cast

import chardet

from esir.errors import InputError
from esir.formats import limits
from esir.formats.files import StrPath

log = logging.getLogger(__name__)

_BLOCK = limits.MEGABYTE
_HEAD = 1 << 16
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "iso8859-2", "koi8-r"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
)


class Source:
    """A file to read, any number of times."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        plain = Path(self.path.stem) if self.path.suffix.lower() == ".gz" else self.path
        self.stem, self.suffix = plain.stem, plain.suffix.lower()
        self._warned = False

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(self.path, problem, line)

    def too_long(self, what: str, line: int) -> InputError:
        return self.error(f"{what} over the limit of {limits.LINE // limits.MEGABYTE} MB", line)

    @cached_property
    def encoding(self) -> str | None:
        """None if the file is not text."""
        with self._open() as (file, _):
            sample = file.read(_BLOCK)
        found = chardet.detect(sample, max_bytes=_BLOCK, include_encodings=_ENCODINGS)["encoding"]
        return "utf-8" if found == "ascii" else found  # its superset, as only the start was seen

    @cached_property
    def head(self) -> str:
        """The start of the text, by which formats are told apart."""
        return next(filter(None, map(str.lstrip, self._blocks(_HEAD))), "")

    @cached_property
    def first_lines(self) -> list[str]:
        """The first lines that are not blank, stripped."""
        lines = self.head.split("\n")
        if len(lines) > 1 and len(self.head) > _HEAD // 2:
            lines.pop()  # it may be cut short
        return list(islice(filter(None, map(str.strip, lines)), 200))

    @cached_property
    def text(self) -> str:
        """The whole text, with "\\n" between lines."""
        return "".join(self.whole(self.blocks()))

    def whole(self, blocks: Iterator[AnyStr]) -> Iterator[AnyStr]:
        """Passes on blocks that will be held all at once, up to the limit for that."""
        size = 0
        for block in blocks:
            size += len(block)
            if size > limits.WHOLE_FILE:
                raise self.error(
                    f"over the limit of {limits.WHOLE_FILE // limits.MEGABYTE} MB for input that is read "
                    "at once; split it, or save a collection as a JSON Lines file"
                )
            yield block

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, streamed."""
        return enumerate(self.bare_lines(), 1)

    def bare_lines(self) -> Iterator[str]:
        return chain.from_iterable(self._line_blocks())

    def blocks(self) -> Iterator[str]:
        """The text in pieces, streamed."""
        for block in self._blocks(_BLOCK):
            if not (self._warned or block.isascii() or str(self.encoding).lower().startswith("utf")):
                self._warned = True
                example = next((word[:30] for word in block.split() if not word.isascii()), "")
                advice = "%s is not Unicode; read as %s, which gives %r. If that is wrong, save it as UTF-8"
                log.warning(advice, self.path, self.encoding, example)
            yield block

    def data(self) -> Iterator[bytes]:
        """The bytes as they are stored, in pieces."""
        with self._open() as (_, stored):
            stored.seek(0)
            yield from iter(lambda: stored.read(_BLOCK), b"")

    def check_expansion(self, unpacked: int, packed: int) -> None:
        if unpacked > limits.EXPANSION_GRACE + limits.EXPANSION * packed:
            raise self.error(f"unpacks to over {limits.EXPANSION} times its size, which is the limit")

    def _line_blocks(self) -> Iterator[list[str]]:
        rest, done = "", 0
        for block in self.blocks():
            lines = block.split("\n")
            lines[0] = rest + lines[0]
            if len(lines[0]) > limits.LINE:
                raise self.too_long("line", done + 1)
            rest = lines.pop()
            done += len(lines)
            yield lines
        yield [rest] if rest else []

    def _blocks(self, size: int) -> Iterator[str]:
        if self.encoding is None:
            raise self.error("not a text file")
        unpacked, newlines = 0, 0
        with self._open() as (file, stored), io.TextIOWrapper(file, self.encoding) as text:
            try:
                while block := text.read(size):
                    unpacked += len(block)
                    newlines += block.count("\n")
                    self.check_expansion(unpacked, stored.tell())
                    # Files joined end to end have byte-order marks in the middle.
                    yield block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
            except UnicodeError as error:
                problem = f"not valid {self.encoding} at or after this line; save the file as UTF-8"
                raise self.error(problem, newlines + 1) from error

    @cached_property
    def _piped(self) -> bytes | None:
        """What a pipe held, since it can be read only once."""
        if not self.path.is_fifo():
            return None
        with self.path.open("rb") as pipe:
            return b"".join(self.whole(iter(lambda: pipe.read(_BLOCK), b"")))

    @contextmanager
    def _open(self) -> Iterator[tuple[BinaryIO, BinaryIO]]:
        """The unpacked bytes, and the stored ones under them."""
        try:
            with self.path.open("rb") if self._piped is None else io.BytesIO(self._piped) as stored:
                packed = stored.read(2) == b"\x1f\x8b"
                stored.seek(0)
                yield cast(BinaryIO, gzip.GzipFile(fileobj=stored)) if packed else stored, stored
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self.error(f"damaged or incomplete gzip data ({error})") from error
        except OSError as error:
            raise self.error((error.strerror or str(error)).lower()) from error
