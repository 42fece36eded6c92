"""Vendors' profiles and their feedback. Of a secret only the hash is kept."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
import sqlalchemy as sa
from msgspec import Struct

from tenderlens.errors import InvalidInputError, NotFoundError
from tenderlens.store.keys import digest
from tenderlens.store.tables import feedback, profiles
from tenderlens.vendors import Action, Interests

MOST_KEPT = {"save": 1_000, "dismiss": 5_000, "open": 200}
"""Past these the earliest is forgotten, except that a save is refused."""
_LATEST_SAVES = 20_000
_SAVES = feedback.c.action == "save"


class StoredProfile(Struct, frozen=True):
    id: str
    calendar: str
    created: int
    interests: Interests


class Reaction(Struct, frozen=True, gc=False):
    number: int
    tender: str
    action: Action
    at: int


def create(connection: sa.Connection, interests: Interests, now: int) -> tuple[StoredProfile, str]:
    profile = StoredProfile(secrets.token_hex(8), secrets.token_urlsafe(24), now, interests)
    secret = f"tlp_{secrets.token_urlsafe(32)}"
    values = {"id": profile.id, "digest": digest(secret), "calendar": profile.calendar, "created": now}
    connection.execute(sa.insert(profiles).values(**values, record=msgspec.json.encode(interests)))
    return profile, secret


def with_secret(connection: sa.Connection, secret: str) -> StoredProfile:
    return _one(connection, profiles.c.digest == digest(secret), "No profile has this secret.")


def with_calendar(connection: sa.Connection, token: str) -> StoredProfile:
    return _one(connection, profiles.c.calendar == token.replace("\0", " "), "There is no such calendar.")


def with_ids(connection: sa.Connection, ids: Collection[str]) -> list[StoredProfile]:
    return [_profile(row) for row in connection.execute(sa.select(profiles).where(profiles.c.id.in_(ids)))]


def update(connection: sa.Connection, id: str, interests: Interests) -> None:
    connection.execute(sa.update(profiles).where(profiles.c.id == id).values(record=msgspec.json.encode(interests)))


def delete(connection: sa.Connection, id: str) -> None:
    connection.execute(sa.delete(feedback).where(feedback.c.profile == id))
    connection.execute(sa.delete(profiles).where(profiles.c.id == id))


def react(connection: sa.Connection, id: str, reaction: Reaction, versions: Sequence[int]) -> None:
    """It replaces what was said of any of the procurement's `versions`, but opening undoes no save or dismissal."""
    own, action = feedback.c.profile == id, reaction.action
    same = own & feedback.c.number.in_(versions)
    if action == "open" and connection.execute(sa.select(feedback).where(same, feedback.c.action != "open")).first():
        return
    connection.execute(sa.delete(feedback).where(same))
    if action == "clear":
        return
    alike = own & (feedback.c.action == action)
    surplus = sa.select(feedback.c.serial).where(alike).order_by(feedback.c.serial.desc()).offset(MOST_KEPT[action] - 1)
    if (oldest := connection.scalar(surplus.limit(1))) is not None:
        if action == "save":
            raise InvalidInputError(f"A profile holds at most {MOST_KEPT['save']:,} saved tenders. Clear some.")
        connection.execute(sa.delete(feedback).where(alike, feedback.c.serial <= oldest))
    serial = (connection.scalar(sa.select(sa.func.max(feedback.c.serial)).where(own)) or 0) + 1
    connection.execute(sa.insert(feedback).values(profile=id, serial=serial, **msgspec.structs.asdict(reaction)))


def reactions(connection: sa.Connection, ids: Collection[str]) -> dict[str, list[Reaction]]:
    """By profile, the latest first."""
    found: dict[str, list[Reaction]] = defaultdict(list)
    query = sa.select(feedback).where(feedback.c.profile.in_(ids)).order_by(feedback.c.serial.desc())
    for row in connection.execute(query):
        found[row.profile].append(Reaction(row.number, row.tender, row.action, row.at))
    return found


def saves_stamp(connection: sa.Connection) -> tuple[Any, ...]:
    """Changes when anyone's saves do."""
    sums = (sa.func.sum(column) for column in (feedback.c.number, feedback.c.serial, feedback.c.at))
    return tuple(connection.execute(sa.select(sa.func.count(), *sums).where(_SAVES)).one())


def latest_saves(connection: sa.Connection) -> list[tuple[str, int, int]]:
    """Each one's profile, tender number and time."""
    columns = feedback.c.profile, feedback.c.number, feedback.c.at
    query = sa.select(*columns).where(_SAVES).order_by(feedback.c.at.desc(), *columns[:2]).limit(_LATEST_SAVES)
    return [(profile, number, at) for profile, number, at in connection.execute(query)]


def _one(connection: sa.Connection, condition: sa.ColumnElement[bool], otherwise: str) -> StoredProfile:
    if (row := connection.execute(sa.select(profiles).where(condition)).first()) is None:
        raise NotFoundError(otherwise)
    return _profile(row)


def _profile(row: sa.Row[Any]) -> StoredProfile:
    return StoredProfile(row.id, row.calendar, row.created, msgspec.json.decode(row.record, type=Interests))
