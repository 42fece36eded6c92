"""The templates' environment, one for each language."""

from functools import cache
from pathlib import Path
from zlib import crc32

from flask import g, request, url_for
from jinja2 import Environment, PackageLoader, StrictUndefined
from werkzeug.local import LocalProxy

from tenderlens.portal import prose
from tenderlens.portal.formats import Formats, along, days_left, plain
from tenderlens.portal.languages import LANGUAGES, LOCALES, translations
from tenderlens.portal.phrases import Phrases
from tenderlens.requests import SearchRequest


@cache
def environment(language: str) -> Environment:
    made = Environment(
        loader=PackageLoader("tenderlens.portal"),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.install_gettext_translations(translations(language), newstyle=True)  # type: ignore[attr-defined]
    formats = Formats(LOCALES[language])
    made.globals.update(
        visit=LocalProxy(lambda: g.visit),
        request=request,
        asset=asset,
        LANGUAGES=LANGUAGES,
        days_left=days_left,
        zip=zip,
        SearchRequest=SearchRequest,
    )
    phrases = Phrases(language)
    made.filters.update(
        number=formats.number,
        percent=formats.percent,
        chance=formats.chance,
        money=formats.money,
        day=formats.day,
        along=along,
        plain=plain,
        period=formats.period,
        moment=formats.moment,
        language_name=formats.language_name,
        phrase=phrases.translate,
        sentences=phrases.sentences,
        failure=phrases.failure,
        drawn=phrases.drawn,
        anchor=lambda id: f"t{crc32(id.encode()):x}",
        paragraphs=prose.paragraphs,
        folded=prose.folded,
        excerpt=prose.excerpt,
        marked=prose.marked,
        marked_words=prose.marked_words,
        web_address=prose.web_address,
        sentence=prose.sentence,
    )
    return made


def asset(name: str) -> str:
    """An address that changes with the file, so browsers may keep it."""
    return url_for("portal.static", filename=name, v=_version(name))


@cache
def _version(name: str) -> int:
    return crc32((Path(__file__).with_name("static") / name).read_bytes())
