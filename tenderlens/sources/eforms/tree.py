"""A file as the XML tree of a notice, with no entity resolved and nothing fetched."""

from typing import TypeAlias

from lxml import etree

from tenderlens.errors import SourceError
from tenderlens.sources.files import File, NoTendersError

Element: TypeAlias = etree._Element

LARGEST_NOTICE = 2**27
MOST_MARKUP = 2_000_000
"""Each tag or attribute takes up to 250 bytes of memory, however few it takes in the file."""
_NOTICES = ("ContractNotice", "ContractAwardNotice", "PriorInformationNotice")
_OTHERS = {
    "BusinessRegistrationInformationNotice": "is an eForms business registration, which is no tender",
    "TED_EXPORT": "is in the older TED format, which is not read. Convert it to eForms with TED's XML converter",
    "TED_ESENDERS": "is in the older TED format, which is not read. Convert it to eForms with TED's XML converter",
    "html": "is a web page, not a file of tenders",
}


def parse(file: File) -> Element:
    with file.open() as stream:
        content = stream.read(LARGEST_NOTICE + 1)
    if len(content) > LARGEST_NOTICE or content.count(b"<") + content.count(b"=") > MOST_MARKUP:
        raise SourceError(
            f"{file.name} is over {LARGEST_NOTICE >> 20} MB or {MOST_MARKUP:,} tags and attributes, "
            "too much XML for one notice."
        )
    if b"<html" in content[:1024].lower():
        raise NoTendersError(f"{file.name} {_OTHERS['html']}.")
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        encoding=file.stated_encoding or None,
    )
    try:
        root = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if "XML_PARSE_HUGE" in error.msg:
            raise SourceError(f"{file.name} has a text of over 10 MB, or is nested more than 256 deep.") from None
        raise SourceError(f"{file.name} is not well-formed XML, or is cut short: {error.msg}") from None
    name = etree.QName(root).localname
    if name not in _NOTICES:
        raise NoTendersError(f"{file.name} {_OTHERS.get(name, f'is XML of the kind <{name}>, not an eForms notice')}.")
    if root.getroottree().docinfo.internalDTD is not None:
        raise NoTendersError(f"{file.name} has a DOCTYPE, which eForms never do. Its entities are not resolved.")
    for element in root.iter():  # within eForms, local names are unambiguous
        element.tag = element.tag.rpartition("}")[2]
    return root
