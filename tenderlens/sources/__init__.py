"""Publishers' formats to a stream of tenders, awards and complaints."""

from tenderlens.sources.reading import ReadOptions, read
from tenderlens.sources.rows import records_from, tender_from

__all__ = ["ReadOptions", "read", "records_from", "tender_from"]
