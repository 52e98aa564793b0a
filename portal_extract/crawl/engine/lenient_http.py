"""What browsers take from old servers and aiohttp does not: sloppy header lines, and cookies that are not UTF-8."""

import asyncio
import re
from typing import Any, cast

import aiohttp

_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_LINE_END = re.compile(rb"\r?\n(?![ \t])")
_FOLD_OR_CONTROL = re.compile(rb"\r?\n[ \t]+|[\x00-\x08\x0a-\x1f\x7f]")
_FIELD = re.compile(rb"([!#$%&'*+.^`|~\w-]+)[ \t]*:(.*)", re.S)  # RFC 9110, section 5.1
_MAX_HEAD = 1024 * 1024
# A byte that is not UTF-8 is kept in the cookie jar as a character of the private use area, as in x-user-defined.
_PRIVATE_USE = 0xF700
_STAND_INS = {0xDC00 + byte: _PRIVATE_USE + byte for byte in range(0x80, 0x100)}
_STAND_IN = re.compile("[\uf780-\uf7ff]")
_COOKIE_LINE = re.compile(rb"\r\nCookie: [^\r]*")


def cookie_text(header: bytes) -> str:
    """A Set-Cookie header as text that `LenientRequest` sends back as the same bytes."""
    return header.decode(errors="surrogateescape").translate(_STAND_INS)


def repaired_head(head: bytes) -> bytes:
    """The head without lines that are no header, and without exact repeats of a length. Unequal ones stay an error."""
    status, *lines = _LINE_END.split(head)
    kept, lengths = [status], set[bytes]()
    for field in filter(None, map(_FIELD.fullmatch, lines)):
        name, value = field[1], _FOLD_OR_CONTROL.sub(b" ", field[2]).strip()
        if name.lower() == b"content-length":
            lengths |= {length.strip() for length in value.split(b",")}
        else:
            kept.append(name + b": " + value)
    return b"\r\n".join([*kept, *(b"Content-Length: " + length for length in sorted(lengths)), b"", b""])


class LenientRequest(aiohttp.ClientRequest):
    async def send(self, conn: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        protocol, transport = conn.protocol, conn.transport
        if protocol is not None and transport is not None and self.method != "CONNECT":
            transport.set_protocol(cast(asyncio.Protocol, _HeadRepair(protocol, transport)))
            if _STAND_IN.search(self.headers.get("Cookie", "")):
                protocol.transport = cast(asyncio.Transport, _CookieBytes(protocol, transport))
        return await super().send(conn)


class _HeadRepair:
    """Stands between the connection and aiohttp until the head of one response has passed."""

    def __init__(self, protocol: asyncio.Protocol, transport: asyncio.Transport) -> None:
        self._protocol, self._transport = protocol, transport
        self._received = b""

    def data_received(self, data: bytes) -> None:
        self._received += data
        if end := _END_OF_HEAD.search(self._received, max(len(self._received) - len(data) - 3, 0)):
            self._hand_over(repaired_head(self._received[: end.start()]) + self._received[end.end() :])
        elif len(self._received) > _MAX_HEAD or not b"HTTP/".startswith(self._received.lstrip()[:5]):
            self._hand_over(self._received)

    def _hand_over(self, data: bytes) -> None:
        self._transport.set_protocol(self._protocol)
        self._protocol.data_received(data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._protocol, name)


class _CookieBytes:
    """Stands in for the transport until the request's head is written, since aiohttp writes headers only as UTF-8."""

    def __init__(self, protocol: aiohttp.client_proto.ResponseHandler, transport: asyncio.Transport) -> None:
        self._protocol, self._transport = protocol, transport

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        self._protocol.transport = self._transport
        self._transport.write(_COOKIE_LINE.sub(_original_bytes, bytes(data), count=1))

    def writelines(self, chunks: list[bytes]) -> None:
        self.write(b"".join(chunks))


def _original_bytes(line: re.Match[bytes]) -> bytes:
    surrogates = {stand_in: surrogate for surrogate, stand_in in _STAND_INS.items()}
    return line[0].decode().translate(surrogates).encode(errors="surrogateescape")
