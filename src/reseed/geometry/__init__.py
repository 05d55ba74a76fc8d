"""What all methods share for one matrix, computed once."""

from reseed.geometry.geometry import Geometry
from reseed.geometry.rows import CentredRows, spans

__all__ = ["CentredRows", "Geometry", "spans"]
