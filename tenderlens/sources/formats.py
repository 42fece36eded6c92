"""What format a file is in, by its content, since downloads are often misnamed."""

from typing import Literal, TypeAlias

from tenderlens.errors import SourceError
from tenderlens.sources.files import File, NoTendersError

Format: TypeAlias = Literal["zip", "tar", "workbook", "parquet", "xml", "json", "delimited"]

_OTHERS = {
    b"%PDF": "a PDF file. Load its data as a table instead",
    b"SQLite format": "a SQLite file. Load it as sqlite:///PATH",
}


def format_of(file: File) -> Format:
    with file.open() as stream:
        head = stream.read(4096)
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        from tenderlens.sources import archives

        return "workbook" if archives.WORKBOOKS & archives.names(file) else "zip"
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return "workbook"
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    if head[257:262] == b"ustar":
        return "tar"
    for mark, other in _OTHERS.items():
        if head.startswith(mark):
            raise NoTendersError(f"{file.name} is {other}.")
    return _text_format(head, file)


def _text_format(head: bytes, file: File) -> Format:
    first = head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").replace(b"\0", b"")
    if not first:
        raise NoTendersError(f"{file.name} is empty.")
    if first.startswith(b"<"):
        return "xml"
    if b"\0" in head[:2] and not file.stated_encoding:
        raise NoTendersError(f"{file.name} is not text, or is UTF-16 that needs --encoding utf-16-le or utf-16-be.")
    if first.startswith((b"//", b"/*", b"```json")) or (first.startswith(b"```") and ".json" in file.name.lower()):
        raise SourceError(f"{file.name} is not valid JSON: it begins with a comment or a code fence. Remove that.")
    is_header = first.startswith(b"[") and first[1:].lstrip()[:1].isalpha()  # like [id],[title]
    return "json" if first.startswith((b"{", b"[")) and not is_header else "delimited"
