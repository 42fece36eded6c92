"""Time each page of the portal, in process and one request at a time, on a set of tenders.

python benchmarks/pages.py FOLDER             # loads it into a temporary home
python benchmarks/pages.py FOLDER --home DIR  # keeps that home, so that the next run need not load

It adds a profile, a key and a sector, and removes them again. It trains a risk model if the home has none.
"""

import argparse
import random
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from urllib.parse import quote, urlencode

from flask.testing import FlaskClient

from tenderlens.errors import TenderlensError
from tenderlens.service import Tenderlens
from tenderlens.web.app import create_app

SECTOR = "Benchmark"


def addresses(lens: Tenderlens, count: int) -> dict[str, list[str]]:
    """By page. Tenders are drawn from those of the twenty commonest buyers, and queries from their titles."""
    pick = random.Random(1)
    buyers = (lens.search(facets="buyer").facets or {}).get("buyer", [])
    pool = [hit for buyer in buyers for hit in lens.search(buyer=buyer.value, limit=50).results]
    hits = pick.choices(pool or lens.search(limit=100).results, k=count)
    ids = [quote(hit.id, safe="") for hit in hits]
    queries = [" ".join([word for word in hit.title.split() if word.isalpha()][:2]) for hit in hits]
    topics, suppliers = lens.topics.all().results, lens.suppliers.find(limit=count).results
    trained = lens.risk.models.trained()
    return {
        "Front page": ["/"],
        "Search": [f"/?{urlencode({'q': q})}" for q in queries],
        "Search, filtered": [
            f"/?{urlencode({'q': q, 'buyer': hit.buyer})}" for q, hit in zip(queries, hits, strict=True)
        ],
        "A tender": [f"/tenders/{id}" for id in ids],
        "Topics": ["/topics"],
        "A topic": [f"/topics/{topic.id}" for topic in topics],
        "Sectors": ["/sectors"],
        "A sector": [f"/sectors/{SECTOR}"],
        "My feed": ["/feed?status=all"],
        "Saved tenders": ["/feed/saved"],
        "Following": ["/feed/following"],
        "Profile": ["/feed/profile"],
        "For buyers": [f"/buyers?{urlencode({'title': hit.title})}" for hit in hits],
        "Suppliers": ["/suppliers"],
        "A supplier": [f"/suppliers/{quote(one.id, safe='')}" for one in suppliers],
        "Status": ["/status"],
        "Search widget": [f"/widgets/search?{urlencode({'q': q})}" for q in queries],
        "Similar widget": [f"/widgets/similar?tender={id}" for id in ids],
        "Review queue": [f"/review?date={hit.published[:10]}" for hit in hits if hit.published and trained],
        "Review of a tender": [f"/review/tenders/{id}" for id in ids if trained],
        "Review verdicts": ["/review/verdicts"],
        "Review charts": ["/review/model"] * trained,
    }


@contextmanager
def visitors(lens: Tenderlens) -> Iterator[tuple[FlaskClient, FlaskClient]]:
    """A vendor with a feed, and a reviewer."""
    hits, app = lens.search(limit=10).results, create_app(lens)
    secret, key = lens.profiles.create({"description": hits[0].title}).secret, lens.create_key("review", SECTOR)
    try:
        for hit in hits:
            lens.profiles.react(secret, hit.id, "save")
        lens.alerts.save(secret, {"kind": "feed"})
        for word in lens.tender(hits[0].id).keywords[:5]:
            lens.sectors.add(SECTOR, word)
        vendor, reviewer = app.test_client(), app.test_client()
        vendor.set_cookie("tenderlens_profile", secret)
        reviewer.set_cookie("tenderlens_key", key)
        yield vendor, reviewer
    finally:
        lens.profiles.delete(secret)
        lens.keys.revoke(key)
        lens.sectors.delete(SECTOR)


def timed(client: FlaskClient, address: str) -> tuple[float, int]:
    start = time.perf_counter()
    response = client.get(address)
    seconds = time.perf_counter() - start
    assert response.status_code == 200, f"{address} gave {response.status}"
    return 1_000 * seconds, len(response.data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source")
    parser.add_argument("--home")
    parser.add_argument("--requests", type=int, default=50, help="for each page")
    given = parser.parse_args()
    with TemporaryDirectory() as temporary, Tenderlens(given.home or temporary) as lens:
        if not lens.tenders.count():
            lens.load(given.source)
        try:
            lens.risk.models.trained() or lens.risk.models.train()
        except TenderlensError as error:
            print(f"The review pages are left out: {error}")
        print("| Page | First visit, ms | Median, ms | 95th percentile, ms | HTML, kB |\n|---|--:|--:|--:|--:|")
        with visitors(lens) as (vendor, reviewer):
            for name, some in addresses(lens, given.requests).items():
                if not some:
                    continue
                client = reviewer if name.startswith("Review") else vendor
                first, _ = timed(client, some[-1])
                times, sizes = zip(*(timed(client, some[n % len(some)]) for n in range(given.requests)), strict=True)
                slow, size = statistics.quantiles(times, n=20, method="inclusive")[-1], statistics.median(sizes) / 1_000
                print(
                    f"| {name} | {first:.0f} | {statistics.median(times):.1f} | {slow:.1f} | {size:.0f} |", flush=True
                )


if __name__ == "__main__":
    main()
