"""Finding a file's columns, sheets and layers by the names and patterns that users type."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress, filterfalse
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
            tuple(compress(patterns, matches(names, patterns)))
            for patterns in (self.columns, self.drop)
        )
        return Selection(columns, drop)

    def without(self, other: "Selection") -> "Selection":
        columns = tuple(filterfalse(set(other.columns).__contains__, self.columns))
        drop = tuple(filterfalse(set(other.drop).__contains__, self.drop))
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
        spelled_out = [name for name in self.columns if ANY not in name]
        return [i for found in matches(names, spelled_out) for i in found]


def matches(names: Sequence[str], patterns: Sequence[str]) -> list[list[int]]:
    """For each pattern, in which `*` stands for any text. Letter case counts if that finds any."""
    places = defaultdict(list)
    for i, name in enumerate(names if patterns else ()):
        places[name].append(i)

    def like(pattern: str, spelled: Callable[[str], str]) -> list[int]:
        regex = re.compile(".*".join(map(re.escape, spelled(pattern).split(ANY))), re.DOTALL)
        return [i for i, name in enumerate(names) if regex.fullmatch(spelled(name))]

    return [places.get(own) or like(own, str) or like(own, folded) for own in patterns]


def patterns_for(wanted: Sequence[str], names: Sequence[str], few: int = 3) -> list[str]:
    """What a user could type for these of the names: a pattern if they are not `few`, or each."""
    start = common_start(wanted)
    end = common_end([name[len(start) :] for name in wanted])
    starts = [start[: found.end()] + ANY for found in re.finditer(r"[\W_]", start)]
    ends = [ANY + end[found.start() :] for found in re.finditer(r"[\W_]", end)]
    # The most telling, unless it has a number, which further samples may not share.
    tried = sorted(starts + ends, key=lambda own: (any(map(str.isdigit, own)), -len(own)))
    for pattern in [*tried, ANY + end, start + ANY, start + ANY + end] * (len(wanted) > few):
        if pattern != ANY and {names[i] for i in matches(names, [pattern])[0]} == set(wanted):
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
    for pattern, found in zip(patterns, matches(names, patterns), strict=True):
        if not found:
            raise _no_such(names, pattern, "column", setting)
        mask[found] = True
    return mask


def _no_such(names: Sequence[str], wanted: str, kind: str, setting: str) -> ReseedError:
    others = f"The {kind}s are {listing(names)}." if len(names) else "Try data.label_file."
    return ReseedError(
        f"There is no {kind} {wanted!r} for {setting}.{did_you_mean(wanted, names)} {others}"
    )
