"""What all methods share for one matrix, computed once."""

from reseed.geometry.geometry import Geometry
from reseed.geometry.rows import CentredRows, spans
from reseed.geometry.subset import Draw, Subset

__all__ = ["CentredRows", "Draw", "Geometry", "Subset", "spans"]
