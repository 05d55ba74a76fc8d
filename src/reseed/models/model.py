"""A saved model: preprocessing and prototypes, as arrays and JSON. It holds no pickle."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from reseed.cache import digest
from reseed.data.covariates import as_covariate
from reseed.data.names import folded
from reseed.data.recipe import Recipe, Samples
from reseed.data.table import Table, listing
from reseed.errors import ReseedError
from reseed.files import replacing
from reseed.geometry import spans
from reseed.geometry.device import Device, choose_device
from reseed.methods.placement import Placement
from reseed.metrics import NOISE
from reseed.models.envelope import Envelope
from reseed.result.cluster_tables import Legend, spell_out

FORMAT = 2
MARK = "reseed_model"
ENVELOPE = "envelope_"
MOST_MISSING = 0.5  # of a sample's values
UNCHECKED = (
    "This model is from an earlier reseed, and cannot tell whether a sample is like the study's. "
    "To have that checked, export it again."
)
OF_UNKNOWN_BATCH = (
    "The study corrected for {!r}, which these samples do not state. Their clusters hold only if "
    "they are of the study's own batches: a model cannot correct a new batch."
)
NEW_BATCH = (
    "A model cannot correct a new batch, so samples whose {!r} is {} get cluster -1. `nearest` is "
    "an uncorrected guess. To place them, add them to the study's data and run it again. A model "
    "knows the study's batches only as a whole set, unless it is exported with keep_samples=true."
)
WITHHELD = (
    "The model leaves out the study's smallest clusters ({:,} of them). A sample that belongs in "
    "one gets -1 or, if it is like a larger cluster, that one."
)


def batch_marks(levels: Sequence[str], *, singly: bool) -> list[str]:
    """One batch's digest would let anyone confirm that a donor took part. That of all does not."""
    return [digest(sorted(levels)), *(digest(level) for level in levels if singly)]


class Placed(NamedTuple):
    cluster: np.ndarray
    nearest: np.ndarray  # never noise
    distance: np.ndarray  # to that cluster's prototype
    mostly_missing: np.ndarray
    unlike: np.ndarray


@dataclass(frozen=True)
class Model:
    title: str
    recipe: Recipe
    columns: np.ndarray  # of the prepared matrix, which the run saw
    placement: Placement
    envelope: Envelope | None  # format 1 has none
    legend: Legend
    reading: dict[str, Any]  # how the study's own file was read
    withheld: int  # how many of the run's clusters were too small to be kept
    batches: list[str]  # the `batch_marks` of those that the study corrected for

    def predict(
        self, table: Table, *, fill_absent: bool = False, device: str = "auto"
    ) -> pd.DataFrame:
        """A row for each of the table's. Its notes say which got no cluster, and why."""
        samples = self.recipe.apply(table, fill_absent=fill_absent)
        placed = choose_device(device, samples.X.size).attempt(partial(self.place, samples))
        for kind, found in (
            ("with most values missing", placed.mostly_missing),
            ("unlike any of the study's", placed.unlike),
        ):
            if found.any():
                table.notes.append(f"Samples {kind} get cluster -1: {listing(table.ids[found])}.")
        if (unknown := self._of_new_batches(table)).any():
            placed = placed._replace(cluster=np.where(unknown, NOISE, placed.cluster))
        table.notes += [UNCHECKED] * (self.envelope is None)
        table.notes += [WITHHELD.format(self.withheld)] * bool(self.withheld)
        spelled = spell_out(self.legend, placed.cluster)
        columns = {"id": table.ids, "cluster": spelled.pop("cluster")}
        columns["nearest"] = spell_out(self.legend, placed.nearest)["cluster"]
        columns |= {"distance": placed.distance, "missing": samples.missing_share}
        return pd.DataFrame(columns | spelled)

    def _of_new_batches(self, table: Table) -> np.ndarray:
        """The model knows each cluster as the study's batches show it, and corrects nothing."""
        unknown = np.zeros(len(table.ids), bool)
        if (name := self.recipe.steps.get("batch")) is None:
            return unknown
        cells = {folded(key): own for key, own in table.annotations.items()}.get(folded(name))
        if cells is None:
            table.notes.append(OF_UNKNOWN_BATCH.format(name))
            return unknown
        batches = as_covariate(name, cells, is_category=True)
        table.notes += [OF_UNKNOWN_BATCH.format(name)] * bool((batches.codes < 0).any())
        if batch_marks(batches.levels, singly=False)[0] in self.batches:
            return unknown
        is_new = np.array([digest(level) not in self.batches for level in batches.levels], bool)
        if is_new.any():
            table.notes.append(NEW_BATCH.format(name, listing(np.array(batches.levels)[is_new])))
        return np.append(is_new, False)[batches.codes]

    def place(self, samples: Samples, device: Device) -> Placed:
        X, placement = samples.X, self.placement
        X = X.take(self.columns, axis=1) if len(self.columns) < X.shape[1] else X
        best = placement.best_prototypes(X, device)
        cluster = placement.clusters[best]
        if len(noise := np.flatnonzero(cluster == NOISE)):
            real = placement.clusters != NOISE
            best[noise] = np.flatnonzero(real)[placement.keeping(real).best_prototypes(X[noise])]
        offsets = (X[piece] - placement.prototypes[best[piece]] for piece in spans(*X.shape))
        distance = np.concatenate([np.linalg.norm(offset, axis=1) for offset in offsets])

        mostly_missing, unlike = samples.missing_share > MOST_MISSING, samples.refused
        if self.envelope:
            unlike = unlike | ~self.envelope.holds(samples.measured, self.recipe.unscaled)
        distance[mostly_missing | samples.refused] = np.nan
        cluster = np.where(mostly_missing | unlike, NOISE, cluster)
        nearest = placement.clusters[best]
        return Placed(cluster, nearest, distance, mostly_missing, unlike & ~mostly_missing)

    def save(self, path: Path, overwrite: bool) -> None:
        assert self.envelope
        header = {"format": FORMAT, "title": self.title, "steps": self.recipe.steps}
        header |= {"legend": self.legend, "reading": self.reading, "withheld": self.withheld}
        header["batches"] = self.batches
        arrays: dict[str, Any] = {MARK: np.array(json.dumps(header).encode())}
        arrays |= {name: a for name, a in self.placement._asdict().items() if a is not None}
        arrays |= {ENVELOPE + name: array for name, array in self.envelope._asdict().items()}
        with replacing(path, overwrite) as file:
            np.savez(
                file, allow_pickle=False, columns=self.columns, **arrays, **self.recipe.arrays()
            )

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            with path.open("rb") as file:
                arrays = dict(np.load(file, allow_pickle=False))
            header = json.loads(arrays[MARK].item())
            if header["format"] <= FORMAT:
                return cls._from_arrays(header, arrays)
        except OSError as error:
            raise ReseedError(f"Cannot read the model {path} ({error.strerror}).") from None
        except (ValueError, TypeError, KeyError, EOFError, BadZipFile):
            raise ReseedError(
                f"{path} is damaged, or is not a model. `reseed export` writes one."
            ) from None
        raise ReseedError(
            f"{path} is in format {header['format']}, and this reseed reads formats up to "
            f"{FORMAT}. Upgrade reseed."
        )

    @classmethod
    def _from_arrays(cls, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Model":
        parts = (arrays[ENVELOPE + name] for name in Envelope._fields)
        return cls(
            header["title"],
            Recipe.from_arrays(header["steps"], arrays),
            arrays["columns"],
            Placement(**{name: arrays[name] for name in Placement._fields if name in arrays}),
            Envelope(*parts) if header["format"] > 1 else None,
            header["legend"],
            header["reading"],
            header.get("withheld", 0),
            header.get("batches", []),
        )
