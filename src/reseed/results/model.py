"""A saved model: preprocessing and prototypes, as arrays and JSON. It holds no pickle."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from reseed.data.recipe import Recipe, Samples
from reseed.data.table import Table, listing
from reseed.errors import ReseedError
from reseed.files import replacing
from reseed.geometry import spans
from reseed.geometry.device import Device, choose_device
from reseed.methods.placement import Placement
from reseed.metrics import NOISE
from reseed.results.envelope import Envelope

FORMAT = 2
MARK = "reseed_model"
ENVELOPE = "envelope_"
MOST_MISSING = 0.5  # of a sample's values
UNCHECKED = (
    "This model is from an earlier reseed, and cannot tell whether a sample is like the study's. "
    "To have that checked, export it again."
)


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
    legend: dict[str, list[Any]]  # columns of the output, with a value for each cluster
    reading: dict[str, Any]  # how the study's own file was read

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
        table.notes += [UNCHECKED] * (self.envelope is None)
        spelled = spell_out(self.legend, placed.cluster)
        columns = {"id": table.ids, "cluster": spelled.pop("cluster")}
        columns["nearest"] = spell_out(self.legend, placed.nearest)["cluster"]
        return pd.DataFrame(columns | {"distance": placed.distance} | spelled)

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
        header |= {"legend": self.legend, "reading": self.reading}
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
        )


def spell_out(legend: dict[str, list[Any]], clusters: np.ndarray) -> dict[str, Any]:
    """Noise is cluster -1, and has no other value. A sample that no run saw has none at all."""
    columns = {}
    for name, values in legend.items():
        noise = type(values[0])(-1) if name == "cluster" else None
        columns[name] = pd.array([*values, None, noise])[clusters]
    return columns
