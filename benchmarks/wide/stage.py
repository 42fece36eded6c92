"""A scratch installation with a set, sectors, vendors and a risk model in it, and a server on it."""

import random
import shutil
import time
from contextlib import ExitStack, closing, contextmanager

from benchmarks import corpus
from benchmarks.timing import Client, Timing, since, timed_command
from tenderlens.service import Tenderlens
from tenderlens.settings import Settings
from tenderlens.sources.labelled import Labelled
from tests.harness import eventually, serving

VENDORS, SAVED = 20, 10


class Stage(ExitStack):
    def __init__(self, material, scratch):
        super().__init__()
        self.material, self.scratch = material, scratch
        self.settings = Settings(home=scratch / "home", profiles_an_hour=10**6)

    def load(self, kept=None):
        """Returns the commands' timings. With `kept`, a home is copied from that folder, or else to it."""
        if kept and kept.exists():
            shutil.copytree(kept, self.settings.home)
            return {"load, unchanged": [timed_command(self.settings, "load", self.material.folder)]}
        made_up = self.material.save_made_up(self.scratch / "made-up")
        timings = {
            "load, into an empty home": [timed_command(self.settings, "load", self.material.folder, made_up)],
            "risk train": [timed_command(self.settings, "risk", "train")],
        }
        if kept:
            shutil.copytree(self.settings.home, kept)
        return timings

    def furnish(self):
        self.lens = lens = self.enter_context(Tenderlens(self.settings, followed=True))
        pick = random.Random(0)
        self.key = lens.create_key("admin")
        lens.sectors.learn([Labelled(one["text"], tuple(one["labels"])) for one in self.material.labelled(pick, 5_000)])
        self.sectors = [one.id for one in lens.sectors.all().results]
        self.topics = [one.id for one in lens.topics.all().results]
        self.vendors = [self.new_vendor(pick) for _ in range(VENDORS)]
        for tender in pick.sample(self.material.usable, SAVED):
            lens.risk.give_verdict(tender["id"], verdict="no_concern")

    def new_vendor(self, pick):
        """A profile with saved tenders, and a search that it follows."""
        first, *others = pick.sample(self.material.usable, SAVED + 1)
        profile = self.lens.profiles.create({"description": first["title"]})
        for tender in others:
            self.lens.profiles.react(profile.secret, tender["id"], "save")
        return profile, self.lens.alerts.save(profile.secret, {"parameters": {"q": corpus.query_for(first, pick)}})

    @contextmanager
    def served(self):
        """By one worker, so that every request meets the same caches. Gives the time until it was ready."""
        started = time.perf_counter()
        with serving(self.settings, "--workers", 1) as self._server, closing(Client(self._server.base_url)) as client:
            self.client = client
            yield Timing(since(started))

    def settle(self):
        """Waits until the server has indexed every write, and retrained if they called for that."""
        eventually(lambda: self._server.get("/healthz").json()["ready"], 3_600)
        self.topics = [one.id for one in self.lens.topics.all().results]  # a retraining may retire some
