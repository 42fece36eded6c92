"""OCDS releases are kept, so that one arriving in a later load is merged with all that came before it."""

from collections.abc import Iterator
from typing import Any

import msgspec
from isal import isal_zlib

from tenderlens.batches import batched
from tenderlens.errors import InvalidInputError
from tenderlens.procurement import link
from tenderlens.progress import Progress
from tenderlens.store import tables
from tenderlens.store.staging import Origin, Staged, Staging, encode
from tenderlens.store.writing import Change
from tenderlens.tender import Award, Rejected, Release, Tender

_BATCH = 500
_RELEASE = msgspec.msgpack.Decoder(Release)


class _Merged(msgspec.Struct, array_like=True):
    origin: Origin
    releases: bytes
    tender: Tender | None
    awards: list[Award]
    rejection: Rejected
    """Where the last release came from, and the cause if the releases make no tender."""


class Processes:
    """A load's releases, merged before the write lock is taken. Only what the store already knows is merged again."""

    def __init__(self, staged: Staging, progress: Progress) -> None:
        self.awards = 0
        self._staged = staged
        staged.set_aside(self._merge(staged, progress))

    def store(self, change: Change) -> list[Rejected]:
        rejections: list[Rejected] = []
        for batch in batched(map(msgspec.msgpack.Decoder(_Merged).decode, self._staged.aside()), _BATCH):
            _store(change, batch)
            self.awards += sum(len(one.awards) for one in batch)
            rejections += [one.rejection for one in batch if not one.tender]
        return rejections

    @staticmethod
    def _merge(staged: Staging, progress: Progress) -> Iterator[bytes]:
        done = 0
        for count, (origin, group) in enumerate(staged.grouped(Release)):
            releases = list(map(_RELEASE.decode, group))
            place = Rejected(releases[-1].origin, releases[-1].line, "", "")
            yield msgspec.msgpack.encode(_merged(origin, {release.json for release in releases}, place))
            done += len(group)
            if count % _BATCH == 0:
                progress("Merging releases", done, staged.counts[Release])


def unpacked(releases: bytes) -> list[bytes]:
    return isal_zlib.decompress(releases).split(b"\n")


def _merged(origin: Origin, releases: set[bytes], place: Rejected) -> _Merged:
    from tenderlens.sources import ocds

    packed = isal_zlib.compress(b"\n".join(sorted(releases)))
    try:
        decoded: list[Any] = [msgspec.json.decode(release) for release in releases]
        return _Merged(origin, packed, *ocds.latest(*origin, decoded), place)
    except (InvalidInputError, msgspec.DecodeError, RecursionError) as error:
        cause = f"{error} (its releases are kept, and a later one can put this right)"
        return _Merged(origin, packed, None, [], Rejected(place.origin, place.line, cause, origin[0]))


def _store(change: Change, batch: list[_Merged]) -> None:
    """`batch` ends up merged with what the store had."""
    stored = change.find(tables.releases, (one.origin for one in batch))
    withdrawn: dict[Origin, list[Award]] = {}
    rows = []
    for place, one in enumerate(batch):
        old = set(unpacked(stored[one.origin].records)) if one.origin in stored else set()
        new = set(unpacked(one.releases)) if old else None
        if new is not None and not old <= new:
            one = batch[place] = _merged(one.origin, old | new, one.rejection)
        if new is None or not new <= old:
            rows.append((*one.origin, one.releases))
            withdrawn[one.origin] = _merged(one.origin, old, one.rejection).awards if old else []
    change.replace(tables.releases, [row[:2] for row in rows if row[:2] in stored], rows)
    tenders = [Staged(one.origin, link(one.tender), encode(one.tender), []) for one in batch if one.tender]
    change.put_tenders(tenders, with_history=False)
    change.put_awards({one.origin: one.awards for one in batch if one.tender}, withdrawn)
