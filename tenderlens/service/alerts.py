"""Saved searches: keeping them, running them, and following them by Atom and mail."""

from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

import sqlalchemy as sa
from msgspec import structs

from tenderlens import moments
from tenderlens.alerts.atom import atom
from tenderlens.alerts.matching import Lookout, watched_parameters
from tenderlens.errors import InvalidInputError, NotFoundError, TenderlensError, UnavailableError
from tenderlens.recommend.filters import scope_of
from tenderlens.recommend.market import Market
from tenderlens.recommend.saved import latest_versions
from tenderlens.requests import Listing, parse
from tenderlens.saved_searches import AlertReport, ExportedSearch, SavedSearch, Watch
from tenderlens.service.post import Post
from tenderlens.service.profiles import HOUR, WRITES, converted, vendor_of
from tenderlens.store import outbox, profiles, searches
from tenderlens.store.allowances import Allowance, spend
from tenderlens.store.searches import UNSEEN, News, StoredSearch

if TYPE_CHECKING:
    from tenderlens.service.lens import Body, Tenderlens

MOST_SEARCHES = 50
_SAVES = Allowance("saved searches an hour from one address", 200, HOUR)
_AT_ONCE = 500


class Alerts:
    """`lens.alerts`. `secret` is a profile's, and `client` the address of an anonymous caller, for its limits."""

    def __init__(self, lens: "Tenderlens") -> None:
        self._lens, self._database, self._post = lens, lens.database, Post(lens)

    def save(self, secret: str, search: "Body | Watch", client: str = "") -> SavedSearch:
        """It takes its first look at once. With an `email`, a request to confirm that is sent."""
        watch, now = converted(search, Watch), self._lens.now()
        watch = structs.replace(watch, parameters=watched_parameters(watch))
        filters = {name: value for name, value in watch.parameters.items() if name not in ("q", "ranker")}
        scope_of(parse(Listing, filters), self._lens.snapshot(), now)  # what it refuses now, it would on every run
        with self._database.writing() as connection:
            profile = profiles.with_secret(connection, secret).id
            if len(searches.of_profile(connection, profile)) >= MOST_SEARCHES:
                raise InvalidInputError(f"A profile holds at most {MOST_SEARCHES} saved searches. Delete one.")
            spend(connection, WRITES, profile, now)
            if client:
                spend(connection, _SAVES, client, now)
            stored = searches.create(connection, profile, watch, now)
            letters = self._post.ask_to_confirm(connection, stored, client)
        with suppress(UnavailableError):  # it is saved, and the next run or read of its feed takes that look
            self._look([stored], self._lookout(self._lens.suppliers.market(), UNSEEN), AlertReport())
        self._post.deliver_now(letters)
        return _shown(stored)

    def searches(self, secret: str) -> list[SavedSearch]:
        with self._database.reading() as connection:
            return list(map(_shown, searches.of_profile(connection, profiles.with_secret(connection, secret).id)))

    def set_email(self, secret: str, id: str, email: str, client: str = "") -> SavedSearch:
        """Changes where digests go, or asks again for a confirmation. A blank address stops them."""
        email = converted({"email": email}, Watch).email
        with self._database.writing() as connection:
            stored = _own(connection, secret, id)
            if stored.confirmed and stored.email == email:
                return _shown(stored)
            spend(connection, WRITES, stored.profile, self._lens.now())
            stored = searches.set_address(connection, stored, email)
            letters = self._post.ask_to_confirm(connection, stored, client)
        self._post.deliver_now(letters)
        return _shown(stored)

    def delete(self, secret: str, id: str) -> None:
        with self._database.writing() as connection:
            searches.delete(connection, [_own(connection, secret, id).id])

    def export(self, secret: str) -> list[ExportedSearch]:
        with self._database.reading() as connection:
            own = searches.of_profile(connection, profiles.with_secret(connection, secret).id)
            return [ExportedSearch(_shown(one), list(searches.alerts_of(connection, one.id).values())) for one in own]

    def subscription(self, token: str) -> SavedSearch:
        """What the token in a mail's links stands for."""
        with self._database.reading() as connection:
            return _shown(searches.with_token(connection, "mail_token", token))

    def confirm(self, token: str) -> None:
        with self._database.writing() as connection:
            if not (stored := searches.with_token(connection, "mail_token", token)).confirmed:
                outbox.withdraw(connection, stored.id)
                searches.change(connection, stored.id, confirmed=True)

    def unsubscribe(self, token: str) -> None:
        """Forgets the address. The search and its Atom feed stay."""
        with self._database.writing() as connection:
            searches.set_address(connection, searches.with_token(connection, "mail_token", token), "")

    def atom(self, token: str) -> bytes:
        """Reading a feed brings it up to date, so Atom needs no `run`."""
        market = self._lens.suppliers.market()
        with self._database.reading() as connection:
            stored = searches.with_token(connection, "atom", token)
        if stored.position < market.snapshot.manifest.position:
            self._look([stored], self._lookout(market, stored.position), AlertReport())
        with self._database.reading() as connection:
            alerts = searches.alerts_of(connection, stored.id, stored.serial - searches.KEPT_ALERTS)
        return atom(stored, alerts, self._post.site, _shown(stored).atom)

    def calendar(self, token: str) -> bytes:
        from tenderlens.alerts.deadlines import calendar

        market, now = self._lens.suppliers.market(), self._lens.now()
        with self._database.reading() as connection:
            profile = profiles.with_calendar(connection, token)
            saved = vendor_of(profile, profiles.reactions(connection, [profile.id])[profile.id]).saved
        tenders = {
            number: market.hit(row, now) for number, row in latest_versions(saved, Listing(), market, now).items()
        }
        return calendar(profile.id, tenders, self._post.site, now)

    def run(self) -> AlertReport:
        """Finds what is new for every saved search, and mails it. Safe to repeat, interrupt or run twice at once."""
        market, report, last = self._lens.suppliers.market(), AlertReport(), ""
        lookout = lru_cache(8)(self._lookout)
        while True:
            with self._database.reading() as connection:
                batch = searches.behind(connection, market.snapshot.manifest.position, last, _AT_ONCE)
            if not batch:
                break
            for position, alike in groupby(sorted(batch, key=lambda one: one.position), lambda one: one.position):
                self._look(list(alike), lookout(market, position), report)
            last = batch[-1].id
            self._lens.progress("Running saved searches", report.searches, None)
        self._post.deliver_all(report)
        return report

    def _lookout(self, market: Market, position: int) -> Lookout:
        """For searches that have looked this far in the log."""
        with self._database.reading() as connection:
            changed = None if position == UNSEEN else searches.changed_since(connection, position)
        return Lookout(market, self._lens.suppliers.saves(), changed, self._lens.now())

    def _look(self, batch: list[StoredSearch], lookout: Lookout, report: AlertReport) -> None:
        """Searches that fail stay where they are, for the next run."""
        with self._database.reading() as connection:
            told = searches.told_of(connection, [one.id for one in batch], lookout.changed or ())
            fed = {one.profile for one in batch if one.watch.kind == "feed"}
            reactions = profiles.reactions(connection, fed)
            vendors = {one.id: vendor_of(one, reactions[one.id]) for one in profiles.with_ids(connection, fed)}
        news: dict[str, News] = {}
        for one in batch:
            try:
                if one.watch.kind == "search" or one.profile in vendors:
                    vendor = vendors[one.profile] if one.watch.kind == "feed" else None
                    news[one.id] = lookout.news(one.watch, vendor, told[one.id])
            except TenderlensError as error:
                report.problems.append(f"Saved search {one.id}: {error}")
        with self._database.writing() as connection:
            report.alerts += searches.record(connection, batch, news, lookout.position)
        report.searches += len(news)


def _own(connection: sa.Connection, secret: str, id: str) -> StoredSearch:
    for search in searches.of_profile(connection, profiles.with_secret(connection, secret).id):
        if search.id == id:
            return search
    raise NotFoundError(f"This profile has no saved search with the id {id!r}.")


def _shown(search: StoredSearch) -> SavedSearch:
    return SavedSearch(
        **structs.asdict(structs.replace(search.watch, email=search.email)),
        id=search.id,
        created=moments.at(search.created),
        confirmed=search.confirmed,
        atom=f"/api/v1/alerts/{search.atom}",
    )
