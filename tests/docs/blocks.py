"""The fenced blocks of the README and the manual."""

from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@cache
def blocks():
    """Each is its page's name, a colon and a space, and its text."""
    pages = {page.stem: MarkdownIt().parse(page.read_text("utf-8")) for page in PAGES}
    return [f"{name}: {token.content}" for name, tokens in pages.items() for token in tokens if token.type == "fence"]


def block(opening):
    """The text of the one that begins so."""
    [found] = [one for one in blocks() if one.startswith(opening)]
    return found.partition(": ")[2]
