"""What a reader is told about a file."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reseed.data.layout.roles import Role, role
from reseed.data.names import Selection, folded


class Options(NamedTuple):
    label: str | None = None
    transpose: bool | None = None  # whether the file's rows are features
    sheet: str | None = None
    layer: str | None = None
    header: bool | None = None  # whether the first row names the columns
    selection: Selection = Selection()
    compensate: bool | None = None
    annotations: tuple[str, ...] = ()  # the names of covariates, which are no features
    are_samples: Callable[[Sequence[str]], float] = lambda _: 0  # by the labels, from 0 to 1
    features: frozenset[str] = frozenset()  # of the study, if these are new samples for its model

    @property
    def label_name(self) -> str:
        """Folded. A column or row that is called `label` needs no setting."""
        return folded(self.label or "label")

    def role(self, name: str) -> Role | None:
        """That of a column's header, unless the user has named it as labels or as a covariate."""
        if self.label is not None and folded(name) == folded(self.label):
            return Role.GROUP
        return role(name) or (Role.GROUP if name in self.annotations else None)
