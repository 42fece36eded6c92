"""What can be asked of the taxonomy, with its bounds and help text."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from tenderlens.requests import MOST_VALUES, Ranked, Request

Score: TypeAlias = Literal["distinct", "count", "words", "entries"]
Digits: TypeAlias = Annotated[int, Meta(ge=1, le=12, description="Give codes of at least this depth.")]


class TopicsRequest(Request, frozen=True, kw_only=True):
    limit: Annotated[int, Meta(ge=1, description="Only the largest so many.")] | None = None


class TrainRequest(Request, frozen=True, kw_only=True):
    topics: Annotated[int, Meta(ge=2, le=500, description="How many topics; by default the data decides.")] | None = (
        None
    )
    alpha: Annotated[float, Meta(gt=0, le=100, description="The higher, the more topics a tender mixes.")] | None = None
    symmetric: Annotated[bool, Meta(description="One alpha for all topics, and not more for the larger.")] = False
    beta: (
        Annotated[float, Meta(gt=0, le=100, description="The higher, the more words a topic spreads over.")] | None
    ) = None


class CategoriesRequest(Ranked, frozen=True, kw_only=True):
    digits: Digits | None = None


class LearnRequest(Request, frozen=True, kw_only=True):
    score: Annotated[Score, Meta(description="What makes a good keyword.")] = "distinct"
    repeats: Annotated[bool, Meta(description="Whether a word counts each time in an entry, or once.")] = True
    top: Annotated[int, Meta(ge=1, le=300, description="The most keywords a sector gets.")] = 50
    threshold: Annotated[float, Meta(ge=0, le=1e12, description="The lowest score that is kept.")] = 0
    ngrams: Annotated[int, Meta(ge=1, le=3, description="The most words in a keyword, stop words aside.")] = 2
    any_order: Annotated[bool, Meta(description="Whether a keyword's words may stand anywhere in the text.")] = False
    merge: Annotated[bool, Meta(description="Whether misspelt labels and keywords are merged.")] = True
    alias: Annotated[
        tuple[str, ...], Meta(max_length=MOST_VALUES, description="LABEL=SECTOR, such as Water=WASH.")
    ] = ()
    sector: Annotated[tuple[str, ...], Meta(max_length=MOST_VALUES, description="Learn only these sectors.")] = ()
    keep: Annotated[bool, Meta(description="Keep the learned lists of sectors that are not learned now.")] = False


class KeywordsRequest(Request, frozen=True, kw_only=True):
    removed: Annotated[bool, Meta(description="Also list the keywords that were removed.")] = False


class ClassifyRequest(Request, frozen=True, kw_only=True):
    matches: Annotated[int, Meta(ge=1, description="How many of a sector's keywords must match.")] = 1
