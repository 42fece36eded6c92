"""Publishers' formats to a stream of tenders, awards and complaints."""

from tenderlens.sources.bodies import records_from, tender_from
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.reading import check, read

__all__ = ["ReadOptions", "check", "read", "records_from", "tender_from"]
