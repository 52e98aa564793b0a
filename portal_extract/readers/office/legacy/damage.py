"""Refusing encrypted and damaged OLE and RTF files, of which LibreOffice would silently read what it can."""

import io
import re
import struct

import olefile

from portal_extract.errors import DocumentError, refusal
from portal_extract.readers import containers
from portal_extract.reasons import Reason

_RTF_TOKEN = re.compile(rb"\\bin(\d{1,10}) ?|\\[\\{}]|[{}]")
_WORD_IS_ENCRYPTED = 0x0100  # fEncrypted, in the flags of [MS-DOC] FibBase
_WORD_97 = 106  # the lowest nFib of the Word 97 format
_FILE_PASS, _SHEET_LIST = 0x002F, 0x0085  # records of [MS-XLS]
_ENCRYPTED_SLIDES = b"\xdf\xc4\xd1\xf3"  # headerToken of [MS-PPT] CurrentUserAtom


def encrypted() -> DocumentError:
    return refusal(Reason.ENCRYPTED, "the file needs a password")


def check_container(data: bytes, media_type: str) -> None:
    if media_type == containers.RTF:
        _check_braces(data)
    elif data.startswith(containers.OLE_SIGNATURE):
        _check_storage(data, media_type)
    if media_type in (containers.VISIO, containers.ODG):
        raise refusal(Reason.UNSUPPORTED_FORMAT, "it is a drawing; publish it as PDF")


def is_locked_workbook(data: bytes) -> bool:
    """Excel also encrypts, with a password that it knows, a workbook that is merely protected from changes."""
    with olefile.OleFileIO(io.BytesIO(data)) as storage:
        stream = storage.openstream("Workbook" if storage.exists("Workbook") else "Book")
        while len(header := stream.read(4)) == 4:
            kind, length = struct.unpack("<HH", header)
            if kind in (_FILE_PASS, _SHEET_LIST):
                return bool(kind == _FILE_PASS)
            stream.seek(length, io.SEEK_CUR)
    return False


def is_word_6(data: bytes) -> bool:
    """Whether a .doc file is of Word 6 or Word 95."""
    with olefile.OleFileIO(io.BytesIO(data)) as storage:
        return int.from_bytes(storage.openstream("WordDocument").read(4)[2:], "little") < _WORD_97


def _check_braces(data: bytes) -> None:
    depth = position = 0
    while token := _RTF_TOKEN.search(data, position):
        position = token.end() + int(token[1] or 0)
        depth += (token[0] == b"{") - (token[0] == b"}")
        if not depth:
            return
    raise refusal(Reason.TRUNCATED, "the file ends before its last group is closed")


def _check_storage(data: bytes, media_type: str) -> None:
    if media_type == containers.SOME_OOXML:
        raise encrypted()
    try:
        with olefile.OleFileIO(io.BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT) as storage:
            paths = storage.listdir()
            if sum(map(storage.get_size, paths)) > len(data):
                raise OSError("its streams are longer than the file")
            heads = {"/".join(path): storage.openstream(path).read(16) for path in paths}
    except Exception as error:  # damage raises a dozen kinds of error
        is_cut = len(data) % 512 or re.search("incomplete|out of range|longer", str(error))
        raise refusal(Reason.TRUNCATED if is_cut else Reason.CORRUPT, f"the file is damaged: {error}") from None
    flags = int.from_bytes(heads.get("WordDocument", b"")[10:12], "little")
    if flags & _WORD_IS_ENCRYPTED or heads.get("Current User", b"")[12:] == _ENCRYPTED_SLIDES:
        raise encrypted()
