"""The finished, unchangeable result of a study, and its views as tables."""

from reseed.result.configuration import Configuration, Pairs, Recovery, Trust, TypicalRun
from reseed.result.estimate import Estimate
from reseed.result.study import (
    Markers,
    Purpose,
    Ranking,
    RareGroup,
    Scores,
    StudyResult,
    Unfinished,
)

__all__ = [
    "Configuration",
    "Estimate",
    "Markers",
    "Pairs",
    "Purpose",
    "Ranking",
    "RareGroup",
    "Recovery",
    "Scores",
    "StudyResult",
    "Trust",
    "TypicalRun",
    "Unfinished",
]
