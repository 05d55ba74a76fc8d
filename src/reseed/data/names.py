"""Finding a file's columns, sheets and layers by the names and patterns that users type."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np

from reseed.data.table import listing
from reseed.errors import ReseedError, did_you_mean

ANY = "*"


@dataclass(frozen=True)
class Selection:
    """`data.columns` and `data.drop`."""

    columns: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    optional: bool = False  # whether a pattern that matches nothing is passed over

    def __bool__(self) -> bool:
        return bool(self.columns or self.drop)

    def within(self, names: Sequence[str]) -> "Selection":
        """Only the patterns that match some name."""
        columns, drop = (
            tuple(pattern for pattern in own if matching(names, pattern))
            for own in (self.columns, self.drop)
        )
        return Selection(columns, drop)

    def without(self, other: "Selection") -> "Selection":
        columns = tuple(pattern for pattern in self.columns if pattern not in other.columns)
        drop = tuple(pattern for pattern in self.drop if pattern not in other.drop)
        return Selection(columns, drop, self.optional)

    def chosen(self, names: Sequence[str]) -> np.ndarray:
        """A mask of the names that are to be used."""
        own = self.within(names) if self.optional else self
        wanted = _matched(names, own.columns, "data.columns") if own.columns else True
        return wanted & ~own.dropped(names)

    def dropped(self, names: Sequence[str]) -> np.ndarray:
        return _matched(names, (self.within(names) if self.optional else self).drop, "data.drop")

    def named(self, names: Sequence[str]) -> list[int]:
        """The places of the columns that are asked for by their own names, in that order."""
        return [i for name in self.columns if ANY not in name for i in matching(names, name)]


def matching(names: Sequence[str], pattern: str) -> list[int]:
    """`*` stands for any text. Letter case counts only if some name matches with it."""
    if pattern in names:
        return [i for i, name in enumerate(names) if name == pattern]
    for spelled in (str, folded):
        like = re.compile(".*".join(map(re.escape, spelled(pattern).split(ANY))), re.DOTALL)
        if found := [i for i, name in enumerate(names) if like.fullmatch(spelled(name))]:
            return found
    return []


def patterns_for(wanted: Sequence[str], names: Sequence[str], few: int = 3) -> list[str]:
    """What a user could type for these of the names: a pattern if they are not `few`, or each."""
    start = common_start(wanted)
    end = common_end([name[len(start) :] for name in wanted])
    starts = [start[: found.end()] + ANY for found in re.finditer(r"[\W_]", start)]
    ends = [ANY + end[found.start() :] for found in re.finditer(r"[\W_]", end)]
    # The most telling, unless it has a number, which further samples may not share.
    tried = sorted(starts + ends, key=lambda own: (any(map(str.isdigit, own)), -len(own)))
    for pattern in [*tried, ANY + end, start + ANY, start + ANY + end] * (len(wanted) > few):
        if pattern != ANY and {names[i] for i in matching(names, pattern)} == set(wanted):
            return [pattern]
    return list(dict.fromkeys(wanted))


def common_start(names: Sequence[str]) -> str:
    return commonprefix(names)  # noqa: RUF071 (they are not paths)


def common_end(names: Sequence[str]) -> str:
    return common_start([name[::-1] for name in names])[::-1]


def folded(name: str) -> str:
    """The same for names that differ only in letter case, outer spaces or Unicode form."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def choose(names: Sequence[str], wanted: str, kind: str, setting: str) -> int:
    """Where `wanted` is among a file's columns, sheets or layers, in any letter case."""
    found = [i for i, name in enumerate(names) if name == wanted] or [
        i for i, name in enumerate(names) if folded(name) == folded(wanted)
    ]
    if len(found) > 1:
        raise ReseedError(f"There are {len(found)} {kind}s called {wanted!r}. Rename all but one.")
    if not found:
        raise _no_such(names, wanted, kind, setting)
    return found[0]


def _matched(names: Sequence[str], patterns: Sequence[str], setting: str) -> np.ndarray:
    mask = np.zeros(len(names), bool)
    for pattern in patterns:
        if not (found := matching(names, pattern)):
            raise _no_such(names, pattern, "column", setting)
        mask[found] = True
    return mask


def _no_such(names: Sequence[str], wanted: str, kind: str, setting: str) -> ReseedError:
    others = f"The {kind}s are {listing(names)}." if len(names) else "Try data.label_file."
    return ReseedError(
        f"There is no {kind} {wanted!r} for {setting}.{did_you_mean(wanted, names)} {others}"
    )
