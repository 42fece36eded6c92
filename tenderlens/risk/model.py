"""A trained model with everything that it needs besides the history, and its file."""

import io
import tempfile
import zipfile
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from msgspec import Struct

from tenderlens.errors import UnavailableError
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.models import storage
from tenderlens.risk.cases import Cases
from tenderlens.risk.design import Described, Design
from tenderlens.risk.history import History
from tenderlens.risk.predictors import Predictor
from tenderlens.risk.rates import expit
from tenderlens.risk.requests import Outcome
from tenderlens.risk.wording import Terms, Wording
from tenderlens.risk.yardsticks import Yardsticks
from tenderlens.tender import Tender


class RiskModel(Struct, frozen=True):
    outcome: Outcome
    yardsticks: Yardsticks
    wording: Wording
    design: Design
    predictor: Predictor

    def history(self, cases: Cases) -> History:
        return History(cases, self.yardsticks, self.outcome)

    def describe(self, history: History, cases: Cases, tenders: Sequence[Tender]) -> Described:
        return describe(history, self.wording, cases, self.wording.terms(tenders), self.design.groups)

    def scores(self, described: Described) -> Array:
        return expit(self.predictor.log_odds(self.design.inputs(described)))

    def explain(self, described: Described) -> tuple[Array, dict[str, Array]]:
        """The scores, and what each subject adds to their log-odds."""
        base, parts = self.predictor.explain(self.design.inputs(described))
        subjects = np.array(self.design.subjects)[np.arange(parts.shape[1]).clip(max=len(self.design.subjects) - 1)]
        by_subject = {subject: parts[:, subjects == subject].sum(1) for subject in dict.fromkeys(self.design.subjects)}
        return expit(base + parts.sum(1)), by_subject

    def packed(self) -> bytes:
        """A zip of JSON and arrays."""
        packed = io.BytesIO()
        with (
            tempfile.TemporaryDirectory() as scratch,
            zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file,
        ):
            storage.save(self, folder := Path(scratch, "model"))
            for path in sorted(folder.iterdir()):
                file.write(path, path.name)
        return packed.getvalue()

    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        # The arrays stay mapped after their files are gone.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            try:
                zipfile.ZipFile(io.BytesIO(packed)).extractall(scratch)
                return storage.load(cls, Path(scratch))
            except (OSError, ValueError, zipfile.BadZipFile) as error:
                raise UnavailableError(
                    f"The risk model cannot be read: {error}. Run `tenderlens risk train`."
                ) from None


def describe(history: History, wording: Wording, cases: Cases, terms: Terms, groups: Collection[str]) -> Described:
    return Described(cases, history.features(cases, groups) | wording.features(terms, cases.days), terms)
