"""The portal's languages. Catalogues are compiled on first use, so there is nothing to build or to go stale."""

import io
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

LANGUAGES = {"en": "English", "fr": "Français", "es": "Español"}
LOCALES = {"en": "en_GB", "fr": "fr", "es": "es"}
CATALOGUES = Path(__file__).with_name("translations")


@cache
def translations(language: str) -> NullTranslations:
    if language == "en":
        return NullTranslations()
    compiled = io.BytesIO()
    with (CATALOGUES / f"{language}.po").open("rb") as catalogue:
        write_mo(compiled, read_po(catalogue))
    compiled.seek(0)
    return GNUTranslations(compiled)


def N_(message: str) -> str:
    """Marks a message for the catalogues, to be translated where it is shown."""
    return message
