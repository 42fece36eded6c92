"""What is done to text in every language: cleaning, splitting into words, and folding case and accents."""

import html
import re
import unicodedata

import nh3

WORD = re.compile(r"[^\W_]+")
LONGEST_WORD = 40

_BLOCKS = "p|br|div|li|ul|ol|tr|td|th|table|h[1-6]|hr|blockquote|pre"
_BLOCK = re.compile(rf"<(?=/?(?:{_BLOCKS})\b)", re.IGNORECASE)
# Only the tags of HTML count as markup: notices also hold text such as "<insert date>" and "<50 mm".
_MARKUP = re.compile(
    rf"<(?:!--|/?(?:{_BLOCKS}|a|b|i|u|em|strong|span|font|img|su[bp]|script|style|html|body)(?:\s[^<>]*)?/?>)",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{1,8};")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_JOINERS = [(mark, re.compile(rf"[{mark}](?<=\b[^\W\d][{mark}])(?=[^\W\d]\b)")) for mark in ".&"]
_ASCII, _FEW_SIGNS = bytes(range(128)), 30
_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in range(256))
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"})
_ACCENTS = re.compile("[\u0300-\u036f]")


def clean(text: str) -> str:
    """Plain, composed text without markup, entities or invisible characters."""
    if "<" in text and _MARKUP.search(text):
        text = html.unescape(nh3.clean(_BLOCK.sub("\n<", text), tags=set())).strip()
    text = unescaped(text)
    return text if text.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFC", text))


def unescaped(text: str) -> str:
    """With `&amp;` and its like resolved. Alone, `html.unescape` would also read "R&copy" as an entity."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def split(text: str) -> list[str]:
    """The words of clean text as they are written. `U.S.` and `R&D` are one word each."""
    return spaced(text).split()


def spaced(text: str) -> str:
    """The same words with only spaces between them. Several times faster than `WORD`, and this is much of indexing."""
    for mark, joiner in _JOINERS:
        text = joiner.sub("", text) if mark in text else text
    encoded = text.encode(errors="replace").translate(_SPACES)
    if text.isascii():
        return encoded.decode()
    signs = [sign for sign in set(encoded.translate(None, _ASCII).decode()) if not sign.isalnum()]
    if len(signs) > _FEW_SIGNS:
        return " ".join(WORD.findall(text))
    for sign in signs:
        encoded = encoded.replace(sign.encode(), b" ")
    return encoded.decode()


def fold(text: str) -> str:
    """Lower case without accents or ligatures."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_LIGATURES)
