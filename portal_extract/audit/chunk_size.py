"""How long a chunk may be: in characters, or by the caller's own measure, such as the tokens of a model."""

from collections.abc import Callable

from msgspec import Struct

from portal_extract.errors import UsageError

DEFAULT_MAX_CHARS = 1500
SMALLEST_MAX_CHARS = 200
SMALLEST_ROOM = 50  # characters of text: no measure makes a chunk's parts shorter than this

Measure = Callable[[str], int]


class ChunkSize(Struct, frozen=True):
    most: int = DEFAULT_MAX_CHARS
    length: Measure = len


def chunk_size(max_chars: int | None, max_length: int | None, length: Measure | None) -> ChunkSize | None:
    """From the arguments of an export. None if they name no size."""
    if max_length is None and length is None:
        if max_chars is not None and max_chars < SMALLEST_MAX_CHARS:
            raise UsageError(f"--max-chars must be {SMALLEST_MAX_CHARS} or more, to leave room beside the headings")
        return None if max_chars is None else ChunkSize(max_chars)
    if max_length is None or length is None or max_chars is not None:
        raise UsageError("give either max_chars, or max_length together with the function `length` that measures it")
    if max_length < 1:
        raise UsageError(f"max_length must be 1 or more, and is {max_length}")
    return ChunkSize(max_length, length)
