"""The service speaks English: its reasons, steps and names of fields are put into the reader's language here."""

import re
from gettext import NullTranslations

from tenderlens.portal.languages import N_

PATTERNS = [
    N_("shares: %(words)s"),
    N_("same topic: %(topic)s"),
    N_("Catching up with %(source)s"),
]
"""Phrases with a part that varies. The first that fits is taken."""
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
    # Statuses
    N_("open"),
    N_("closed"),
    N_("awarded"),
    N_("cancelled"),
    N_("unknown"),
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
    def __init__(self, translations: NullTranslations) -> None:
        self._gettext = translations.gettext
        self._patterns = [(_expression(pattern), self._gettext(pattern)) for pattern in PATTERNS]

    def translate(self, phrase: str) -> str:
        """One that the catalogue lacks stays as it is."""
        if phrase in FIXED:
            return self._gettext(phrase)
        for expression, translated in self._patterns:
            if found := expression.fullmatch(phrase):
                return translated % found.groupdict()
        return phrase


def _expression(pattern: str) -> re.Pattern[str]:
    parts = re.split(r"%\((\w+)\)s", pattern)
    pieces = (f"(?P<{part}>.+?)" if place % 2 else re.escape(part % ()) for place, part in enumerate(parts))
    return re.compile("".join(pieces), re.DOTALL)
