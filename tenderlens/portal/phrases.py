"""The service speaks English: its reasons, steps and names of fields are put into the reader's language here."""

import re
from html import unescape
from itertools import count

from babel import numbers
from markupsafe import Markup, escape

from tenderlens.portal import risk_phrases
from tenderlens.portal.languages import LOCALES, N_, translations

_NESTED = {"subject", "record", "event", "parity"}
"""The parts that are phrases themselves."""
_NUMBERS, _NUMBER = {"count", "total", "share", "other"}, r"[\d.,]+%?"
_DRAWN, _DESCRIPTION = re.compile(r"(?<=>)[^<>]+(?=</(?:text|title)>)"), re.compile(r' aria-label="[^"]*"')
_POINTER, _CODE = re.compile(r" `[a-z ]+` (?:lists them|looks one up by name)\.$"), re.compile("`([^`]+)`")

PATTERNS = [
    N_("shares: %(words)s"),
    N_("same topic: %(topic)s"),
    N_("Catching up with %(source)s"),
    # Feeds
    N_("has your words: %(words)s"),
    N_("in your category %(code)s"),
    N_("related to your category %(code)s"),
    N_("related to your keyword %(words)s"),
    N_("shares with your description: %(words)s"),
    N_("popular with vendors like you: %(topic)s"),
    N_("like “%(title)s”, which you won for this buyer"),
    N_("like “%(title)s”, which you won"),
    N_("like “%(title)s”, which you saved"),
    N_("like “%(title)s”, which you opened"),
    N_("somewhat like “%(title)s”, which you won for this buyer"),
    N_("somewhat like “%(title)s”, which you won"),
    N_("somewhat like “%(title)s”, which you saved"),
    N_("somewhat like “%(title)s”, which you opened"),
    # Suppliers
    N_("won %(count)s similar contracts"),
    N_("won %(count)s contracts from this buyer"),
    # Failures
    N_("No tender has the id %(name)s."),
    N_("No supplier has the id %(name)s."),
    N_("No topic has the id %(name)s."),
    N_("There is no sector %(name)s."),
    N_("Try again in %(count)s min."),
]
"""Phrases with parts that vary. The first that fits is taken."""
FIXED = [
    # Why a tender is shown
    N_("has this reference"),
    N_("has the exact words"),
    N_("has all your words"),
    N_("has some of your words"),
    N_("close in meaning"),
    N_("same kind of work"),
    N_("likely to draw the same suppliers"),
    N_("same buyer"),
    N_("same region"),
    N_("similar value"),
    N_("shares its rarer words"),
    N_("loosely related"),
    N_("you have won from this buyer"),
    N_("within your regions and values"),
    N_("recent"),
    N_("you won this"),
    N_("you saved this"),
    N_("you opened this"),
    N_("like your description"),
    N_("somewhat like your description"),
    N_("shares rare words with your wins"),
    N_("shares a word with your name"),
    N_("you are among its likelier winners"),
    # Why a supplier is shown
    N_("won 1 similar contract"),
    N_("won 1 contract from this buyer"),
    N_("won loosely related work"),
    N_("its name shares a word with the tender"),
    N_("new to this buyer"),
    N_("works in this region"),
    # Statuses
    N_("open"),
    N_("closed"),
    N_("awarded"),
    N_("cancelled"),
    N_("unknown"),
    # Failures
    N_("This link is no longer in use: its search was deleted or unsubscribed from."),
    N_("This form has expired or came from another site. Reload its page and resend it."),
    N_("There is no such page of results."),
    N_("No feed has that code."),
    # Steps of loading and indexing
    N_("Downloading"),
    N_("Waiting for the publisher"),
    N_("Storing"),
    N_("Merging releases"),
    N_("Indexing"),
    N_("Indexing vectors"),
    N_("Learning words"),
    N_("Learning meaning"),
    N_("Learning topics"),
    N_("Learning categories and suppliers"),
]


class Phrases:
    def __init__(self, language: str) -> None:
        self._gettext, locale = translations(language).gettext, LOCALES[language]
        self._marks = str.maketrans({",": numbers.get_group_symbol(locale), ".": numbers.get_decimal_symbol(locale)})
        self._fixed = {*FIXED, *risk_phrases.FIXED}
        patterns = (*PATTERNS, *risk_phrases.PATTERNS)
        self._patterns = [(_expression(pattern), self._gettext(pattern)) for pattern in patterns]

    def translate(self, phrase: str) -> str:
        """One that the catalogue lacks stays as it is."""
        if phrase in self._fixed:
            return self._gettext(phrase)
        for expression, translated in self._patterns:
            if found := expression.fullmatch(phrase):
                return translated % {name: self._part(name, text) for name, text in found.groupdict().items()}
        return phrase

    def sentences(self, text: str) -> str:
        return " ".join(map(self.translate, re.split(r"(?<=\.) (?=[A-Z])", text)))

    def failure(self, message: str) -> Markup:
        """An error's message, less any pointer to a command that lists things, which a visitor cannot run."""
        message = _POINTER.sub("", message)
        said = self.translate(message) if message in self._fixed else self.sentences(message)
        marked = Markup(_CODE.sub(r"<code>\1</code>", str(escape(said))))
        return Markup('<span lang="en">%s</span>') % marked if said == message else marked

    def drawn(self, svg: str, described_by: str) -> Markup:
        """A chart of the service's, whose text it has escaped. The elements with these ids describe it."""
        svg = _DESCRIPTION.sub(f' aria-labelledby="{escape(described_by)}"', svg, 1)
        return Markup(_DRAWN.sub(lambda text: str(escape(self.translate(unescape(text[0])))), svg))

    def _part(self, name: str, text: str) -> str:
        if name in _NUMBERS:
            return text.translate(self._marks)
        return self.translate(text) if name in _NESTED else text


def _expression(pattern: str) -> re.Pattern[str]:
    def piece(place: int, part: str) -> str:
        return f"(?P<{part}>{_NUMBER if part in _NUMBERS else '.+?'})" if place % 2 else re.escape(part % ())

    return re.compile("".join(map(piece, count(), re.split(r"%\((\w+)\)s", pattern))), re.DOTALL)
