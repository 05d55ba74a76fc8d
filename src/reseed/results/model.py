"""A saved model: preprocessing and prototypes, as arrays and JSON. It holds no pickle."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from reseed.data.recipe import Recipe
from reseed.data.table import Table
from reseed.errors import ReseedError
from reseed.geometry.device import choose_device
from reseed.methods.placement import Placement
from reseed.results.files import replacing

FORMAT = 1
MARK = "reseed_model"


@dataclass(frozen=True)
class Model:
    title: str
    recipe: Recipe
    columns: np.ndarray  # of the prepared matrix, which the run saw
    placement: Placement
    legend: dict[str, list[Any]]  # columns of the output, with a value for each cluster
    reading: dict[str, Any]  # how the study's own file was read

    def place(
        self, table: Table, *, fill_absent: bool = False, device: str = "auto"
    ) -> pd.DataFrame:
        self.recipe.apply(table, fill_absent=fill_absent)
        X = table.values
        X = X.take(self.columns, axis=1) if len(self.columns) < X.shape[1] else X
        clusters = self.placement.predict(X, choose_device(device, X.size))
        return pd.DataFrame({"id": table.ids} | spell_out(self.legend, clusters))

    def save(self, path: Path, overwrite: bool) -> None:
        header = {"format": FORMAT, "title": self.title, "steps": self.recipe.steps}
        header |= {"legend": self.legend, "reading": self.reading}
        arrays: dict[str, Any] = {MARK: np.array(json.dumps(header).encode())}
        arrays |= {name: a for name, a in self.placement._asdict().items() if a is not None}
        with replacing(path, overwrite) as draft, draft.open("wb") as file:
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
                recipe = Recipe.from_arrays(header["steps"], arrays)
                placement = Placement(**{n: arrays[n] for n in Placement._fields if n in arrays})
                given = recipe, arrays["columns"], placement, header["legend"], header["reading"]
                return cls(header["title"], *given)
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


def spell_out(legend: dict[str, list[Any]], clusters: np.ndarray) -> dict[str, Any]:
    """Noise is cluster -1, and has no other value. A sample that no run saw has none at all."""
    columns = {}
    for name, values in legend.items():
        noise = type(values[0])(-1) if name == "cluster" else None
        columns[name] = pd.array([*values, None, noise])[clusters]
    return columns
