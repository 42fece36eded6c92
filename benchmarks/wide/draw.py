"""What fills the blanks of one request or command. Each is drawn anew, around one tender of the set."""

import random
import re
from contextlib import ExitStack, suppress
from datetime import date, timedelta
from functools import cached_property

from benchmarks import corpus
from tenderlens import codes
from tenderlens.errors import NotFoundError
from tenderlens.recommend.paging import cursor_at
from tenderlens.saved_searches import Watch
from tenderlens.store import searches

LONG_DRAFT = 50_000
"""Characters: about twenty pages."""
TEXTS = ["title", "description"]
COLUMNS = ("id", "title", "buyer", "region", "method", "category", "currency")


class Draw(ExitStack):
    """A blank named `new_` or `spare_` is made for the occasion, before the clock starts."""

    def __init__(self, stage, seed, writing=False):
        super().__init__()
        self.stage, self.lens, self.material, self._writing = stage, stage.lens, stage.material, writing
        self.pick = pick = random.Random(seed)
        self.tender = tender = pick.choice(self.material.usable)
        vars(self).update({column: tender.get(column, "") for column in COLUMNS})
        self.reference = tender.get("reference") or self.id
        self.division = codes.lineage(tender.get("category_scheme", ""), self.category)[0]
        self.value = tender.get("value", "")
        self.day = tender["published"][:10]
        self.earlier = str(date.fromisoformat(self.day) - timedelta(90))
        self.words, self.word = corpus.query_for(tender, pick), max(corpus.words_of(tender), key=len)
        self.phrase = " ".join(re.findall(r"\w+", self.title)[:3])
        self.prefix = self.word[: pick.randint(2, 5)]
        self.typo = self.word[:2] + self.word[3] + self.word[2] + self.word[4:]
        self.common = pick.choice(self.material.common_words)
        self.supplier, self.supplier_name = pick.choice(self.material.suppliers)
        self.topic, self.sector = pick.choice(stage.topics), pick.choice(stage.sectors)
        self.after_90, self.after_1000, self.after_9900 = map(cursor_at, (90, 1_000, 9_900))
        self.new_id = f"new-{pick.getrandbits(48):x}"
        self.key = stage.key

    def filled(self, template, escape=str):
        """A text that is one blank alone becomes that value, whatever its type."""
        if isinstance(template, dict):
            return {name: self.filled(value) for name, value in template.items()}
        if whole := re.fullmatch(r"{(\w+)}", template):
            return getattr(self, whole[1])
        return re.sub(r"{(\w+)}", lambda blank: escape(getattr(self, blank[1])), template)

    @cached_property
    def draft(self):
        other = self.pick.choice(self.material.usable)
        texts = {name: corpus.spliced(self.tender.get(name, ""), other.get(name, "")) for name in TEXTS}
        return texts | {"buyer": self.buyer}

    @cached_property
    def long_text(self):
        text = ""
        while len(text) < LONG_DRAFT:
            other = self.pick.choice(self.material.usable)
            text += f"{other.get('description') or other['title']}\n"
        return text[:LONG_DRAFT]

    @property
    def long_draft(self):
        return self.draft | {"description": self.long_text}

    @property
    def long_query(self):
        return " ".join(re.findall(r"\w+", self.long_text)[:60])[:1_000]

    @property
    def feed_after_100(self):
        return self.lens.suppliers.feed(self.supplier, status="all", limit=100).next or ""

    @cached_property
    def vendor(self):
        """A profile and its saved search: one of the stage's, or for a write one that is deleted afterwards."""
        if not self._writing:
            return self.pick.choice(self.stage.vendors)
        profile, search = self.stage.new_vendor(self.pick)
        self.enter_context(suppress(NotFoundError))
        self.callback(self.lens.profiles.delete, profile.secret)
        return profile, search

    profile = property(lambda self: self.vendor[0].id)
    secret = property(lambda self: self.vendor[0].secret)
    calendar = property(lambda self: self.vendor[0].calendar.rpartition("/")[2])
    search = property(lambda self: self.vendor[1].id)
    atom = property(lambda self: self.vendor[1].atom.rpartition("/")[2])

    @property
    def new_subscription(self):
        """Put straight into the store, so that no mail is sent."""
        profile, watch = self.profile, Watch(email="bids@example.org")
        with self.lens.database.writing() as connection:
            return searches.create(connection, profile, watch, self.lens.now()).mail_token

    @property
    def spare_tender(self):
        self.lens.upsert([self.draft | {"id": self.new_id}])
        return self.new_id

    @cached_property
    def spare_sector(self):
        self.lens.sectors.add(self.new_id, self.common)
        self.enter_context(suppress(NotFoundError))
        self.callback(self.lens.sectors.delete, self.new_id)
        return self.new_id

    @property
    def spare_key(self):
        return self.lens.create_key("write")

    @property
    def new_100(self):
        return corpus.newcomers(self.pick.choices(self.material.usable, k=1_000), 100, self.new_id)

    @property
    def labelled_1000(self):
        return self.material.labelled(self.pick, 1_000)

    @property
    def new_file(self):
        return str(self.stage.scratch / self.new_id)

    @property
    def file_of_100(self):
        return self._saved("tenders", self.new_100)

    @property
    def labelled_file(self):
        return self._saved("labelled", (one | {"labels": one["labels"][0]} for one in self.labelled_1000))

    def _saved(self, name, rows):
        corpus.save(folder := self.stage.scratch / self.new_id, name, rows)
        return folder / f"{name}.csv"
