"""A vendor's own interests, feed and feedback. The secret is all that there is to an account."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from msgspec import Struct, structs

from tenderlens import moments
from tenderlens.errors import InvalidInputError
from tenderlens.recommend.feed import feed
from tenderlens.recommend.market import Vendor
from tenderlens.recommend.saved import saved
from tenderlens.requests import Listing, parse
from tenderlens.results import Hit, Page
from tenderlens.saved_searches import ProfileExport
from tenderlens.store import profiles, searches
from tenderlens.store.allowances import Allowance, spend
from tenderlens.store.profiles import Reaction, StoredProfile
from tenderlens.vendors import Feedback, FeedRequest, GivenFeedback, Interests, NewProfile, Profile

if TYPE_CHECKING:
    from tenderlens.service.lens import Body, Tenderlens

HOUR = 3_600
WRITES = Allowance("changes an hour to one profile", 1_000, HOUR)
S = TypeVar("S", bound=Struct)


class Profiles:
    """`lens.profiles`. A wrong secret raises `NotFoundError`, and a passed limit `TooOftenError`."""

    def __init__(self, lens: "Tenderlens") -> None:
        self._lens, self._database = lens, lens.database

    def create(self, interests: "Body | Interests", client: str = "") -> NewProfile:
        """`client` is the address of an anonymous caller, to limit how many profiles it makes."""
        checked, now = self._checked(interests), self._lens.now()
        with self._database.writing() as connection:
            if client:
                most = self._lens.settings.profiles_an_hour
                spend(connection, Allowance("new profiles an hour from one address", most, HOUR), client, now)
            profile, secret = profiles.create(connection, checked, now)
        return NewProfile(**structs.asdict(_shown(profile)), secret=secret)

    def get(self, secret: str) -> Profile:
        with self._database.reading() as connection:
            return _shown(profiles.with_secret(connection, secret))

    def update(self, secret: str, interests: "Body | Interests") -> Profile:
        """Replaces the interests. Feedback and saved searches stay."""
        checked = self._checked(interests, self.get(secret).supplier)
        with self._database.writing() as connection:
            profile = profiles.with_secret(connection, secret)
            spend(connection, WRITES, profile.id, self._lens.now())
            profiles.update(connection, profile.id, checked)
        return _shown(structs.replace(profile, interests=checked))

    def delete(self, secret: str) -> None:
        """With its feedback, saved searches, alerts and unsent mail."""
        with self._database.writing() as connection:
            id = profiles.with_secret(connection, secret).id
            searches.delete(connection, [search.id for search in searches.of_profile(connection, id)])
            profiles.delete(connection, id)
        self._lens.suppliers.saves_changed()

    def export(self, secret: str) -> ProfileExport:
        return ProfileExport(self.get(secret), self.feedback(secret), self._lens.alerts.export(secret))

    def feed(self, secret: str, languages: Sequence[str] = (), /, **parameters: Any) -> Page[Hit]:
        vendor, suppliers = vendor_of(*self._read(secret)), self._lens.suppliers
        request = parse(FeedRequest, parameters)
        return feed(vendor, request, suppliers.market(), suppliers.saves(), self._lens.now(), languages)

    def saved(self, secret: str, languages: Sequence[str] = (), /, **parameters: Any) -> Page[Hit]:
        """The latest version of each saved tender: first those still to close, the soonest first."""
        numbers = vendor_of(*self._read(secret)).saved
        return saved(numbers, parse(Listing, parameters), self._lens.suppliers.market(), self._lens.now(), languages)

    def feedback(self, secret: str) -> list[GivenFeedback]:
        """The latest first."""
        return [GivenFeedback(one.tender, one.action, moments.at(one.at)) for one in self._read(secret)[1]]

    def react(self, secret: str, tender: str, action: str) -> None:
        """`action` is `save`, `dismiss`, `open` or `clear`."""
        given, now = converted({"tender": tender, "action": action}, Feedback), self._lens.now()
        version = self._lens.tenders.version(tender)
        versions = [notice.number for notice in version.procurement.notices]
        with self._database.writing() as connection:
            id = profiles.with_secret(connection, secret).id
            spend(connection, WRITES, id, now)
            profiles.react(connection, id, Reaction(version.number, tender, given.action, now), versions)
        self._lens.suppliers.saves_changed()

    def _read(self, secret: str) -> tuple[StoredProfile, list[Reaction]]:
        with self._database.reading() as connection:
            profile = profiles.with_secret(connection, secret)
            return profile, profiles.reactions(connection, [profile.id])[profile.id]

    def _checked(self, given: "Body | Interests", kept_supplier: str = "") -> Interests:
        """A profile may keep a supplier whose awards have been deleted since."""
        interests, snapshot = converted(given, Interests), self._lens.snapshot()
        if interests.supplier not in ("", kept_supplier):
            wins = snapshot.awards.wins()
            if (supplier := wins.find(interests.supplier)) is None:
                raise InvalidInputError(f"Bad `supplier`: none has the id or name {interests.supplier!r}.")
            interests = structs.replace(interests, supplier=wins.supplier(supplier).id)
        named = list(filter(None, snapshot.manifest.currencies))
        if (interests.value_min, interests.value_max) != (None, None) and not interests.currency:
            if named[1:]:
                raise InvalidInputError(f"Amounts are in {', '.join(named)}. Give the value range a `currency`.")
            interests = structs.replace(interests, currency="".join(named))
        return interests


def vendor_of(profile: StoredProfile, reactions: Iterable[Reaction]) -> Vendor:
    numbers: dict[str, list[int]] = {"save": [], "open": [], "dismiss": []}
    for reaction in reactions:
        numbers[reaction.action].append(reaction.number)
    return Vendor(profile.interests, *map(tuple, numbers.values()))


def converted(given: "Body | S", kind: type[S]) -> S:
    """Checked against the bounds of its type. Numbers may be text, as forms send them."""
    try:
        return msgspec.convert(structs.asdict(given) if isinstance(given, Struct) else given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InvalidInputError(f"Bad {kind.__name__.lower()}: {error}.") from None


def _shown(profile: StoredProfile) -> Profile:
    created, calendar = moments.at(profile.created), f"/api/v1/calendars/{profile.calendar}"
    return Profile(**structs.asdict(profile.interests), id=profile.id, created=created, calendar=calendar)
