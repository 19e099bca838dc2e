"""Turns bytes into numbered lines, each as soon as it has arrived."""

import codecs
import os
import re
from collections.abc import Iterator

from atc_intent.transcripts.record import LineError

Lines = Iterator[tuple[int, str]]

_CHUNK_BYTES = 1 << 16
_UNDECODED = re.compile("[\udc80-\udcff]")
# A byte-order mark, or the zero bytes beside the first letters or after the first line's end.
_UTF16 = re.compile(rb"\xff\xfe|\xfe\xff|\0?[^\0]\0[^\0]\0|[^\n]*\n\0")
# surrogateescape cannot stand for bytes under 128, which damaged UTF-16 has.
_MARK = "atc_intent.mark"
codecs.register_error(_MARK, lambda problem: ("\udcff", problem.end))  # type: ignore[attr-defined]


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def read_lines(descriptor: int, encoding: str) -> Lines:
    """Undecodable bytes become lone surrogates. A text file object would hold back a live line that ends in CR."""
    number, after_cr = 0, False
    unfinished: list[str] = []
    for chunk in _decoded_chunks(descriptor, encoding):
        text = chunk.removeprefix("\n") if after_cr else chunk
        after_cr = chunk.endswith("\r")
        *lines, rest = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
        unfinished.append(rest)
        for line in lines:
            number += 1
            # Files joined with `cat` have byte-order marks further down too.
            yield number, line.removeprefix("\ufeff")
    if last := "".join(unfinished):
        yield number + 1, last.removeprefix("\ufeff")


def decodable(lines: Lines, encoding: str) -> Lines:
    """Stops at the first line with undecodable bytes."""
    for number, line in lines:
        if not line.isascii() and _UNDECODED.search(line):
            raise LineError(number, f"this is not {encoding}: name the encoding with --encoding, such as gb18030")
        yield number, line


def _decoded_chunks(descriptor: int, encoding: str) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape" if is_utf8(encoding) else _MARK)
    chunk = os.read(descriptor, _CHUNK_BYTES)
    _check_start(chunk, encoding)
    while True:
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError as problem:
            raise LineError(1, f"{problem}: check --encoding, or give the byte order, as in utf-16-le") from None
        if text:
            yield text
        if not chunk:
            return
        chunk = os.read(descriptor, _CHUNK_BYTES)


def _check_start(start: bytes, encoding: str) -> None:
    """These would decode without an error, into nonsense."""
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise LineError(1, "this is a workbook, document or archive: save it as CSV or text, or unpack it")
    if start.startswith(codecs.BOM_UTF8) and not is_utf8(encoding):
        raise LineError(1, f"this is marked as UTF-8, not {encoding}: leave out --encoding")
    if _UTF16.match(start) and not codecs.lookup(encoding).name.startswith(("utf-16", "utf-32")):
        raise LineError(1, f"this looks like UTF-16, not {encoding}: try --encoding utf-16")
