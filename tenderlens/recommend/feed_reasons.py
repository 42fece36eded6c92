"""Why a tender is in a vendor's feed, in the vendor's terms."""

from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import BUYER, PROCUREMENT
from tenderlens.recommend.market import Market
from tenderlens.recommend.portrait import Portrait
from tenderlens.recommend.subject import CLOSE

_SHARED_WORDS = 3


def resemblance(portrait: Portrait, nearest: int, likeness: float, facts: Array, slots: Array, market: Market) -> str:
    """`facts` and `slots` are the tender's, and `nearest` is the example that it is most like."""
    example, laid_out = portrait.examples[nearest], portrait.laid_out
    like = "like" if likeness >= CLOSE else "somewhat like"
    if example.origin in ("keyword", "category"):
        return f"related to your {example.origin} {example.text}"
    if example.origin == "described":
        vocabulary = market.models.vocabulary
        written = set(laid_out.vectors.slots[nearest, : vocabulary.width].tolist()) - {0}
        shared = [vocabulary.forms[slot] for slot in slots[: vocabulary.width].tolist() if slot in written]
        words = ", ".join(shared[:_SHARED_WORDS])
        return f"shares with your description: {words}" if shared else f"{like} your description"
    own = laid_out.facts[nearest].tolist()
    if own[PROCUREMENT] == facts[PROCUREMENT]:
        return f"you {example.origin} this"
    buyer = " for this buyer" if example.origin == "won" and own[BUYER] == facts[BUYER] != 0 else ""
    return f"{like} “{market.catalogue.card(own).hit.title}”, which you {example.origin}{buyer}"
