"""The colour and the mark of each method and class, fixed once for a whole report."""

from collections import Counter
from itertools import cycle
from typing import Any

from matplotlib.colors import to_rgb
from matplotlib.typing import ColorType

from reseed.report.display import shown_classes
from reseed.result import StudyResult

# Six of Okabe and Ito's and two of Tol's. Each later one is the farthest from all before it,
# in normal vision and in simulated protanopia, deuteranopia and tritanopia.
COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#882255",
    "#443300", "#88bb66", "#776633", "#661166", "#8899ff", "#995588", "#880033", "#ee7788",
    "#ffdd66", "#aaeeaa", "#00ddee", "#774400", "#999933", "#554488", "#aa3355", "#669955",
    "#bbddbb", "#ddaabb", "#cccc66", "#4444aa", "#bbaacc", "#997733", "#bb77bb", "#114433",
    "#7777dd", "#995500", "#88ee88", "#447766",
)  # fmt: skip
MARKERS = "osD^vPX<>p*hdH8"
DASHES = ("-", "--", ":", "-.")
INK, MUTED, OTHER = "#1c2430", "#6b7480", "#dddddd"
SHARE, DENSITY, AMOUNT = "cividis", "YlGnBu", "viridis"  # colour maps, all ordered by lightness


class Palette:
    def __init__(self, studies: list[StudyResult]) -> None:
        configurations = [c for study in studies for c in study.configurations]
        # The methods that are drawn most get the colours that are easiest to tell apart.
        methods = [name for name, _ in Counter(c.method for c in configurations).most_common()]
        self.methods: dict[str, dict[str, Any]] = {
            method: {"color": colour, "marker": marker}
            for method, colour, marker in zip(methods, cycle(COLOURS), cycle(MARKERS))
        }
        self.series: dict[str, dict[str, Any]] = {}
        for method, look in self.methods.items():
            own = sorted((c for c in configurations if c.method == method), key=lambda c: c.variant)
            for index, series in enumerate(dict.fromkeys(c.series for c in own)):
                fill = ("full", "none", "left", "top", "right")[index % 5]
                self.series[series] = look | {"linestyle": DASHES[index % 4], "fillstyle": fill}

        names = dict.fromkeys(s.data.classes[i] for s in studies for i in shown_classes(s))
        self.classes = dict(zip(names, cycle(COLOURS)))
        # What stands for a class on a map. Numbering the digits 0 to 9 anew would only confuse.
        brief = all(len(name) <= 2 and name.isascii() and name.isalnum() for name in names)
        self.tags = {name: name if brief else str(n) for n, name in enumerate(names, 1)}


def ink_on(colour: ColorType) -> str:
    """A colour for text that can be read on this one."""
    red, green, blue = to_rgb(colour)
    return "black" if 0.299 * red + 0.587 * green + 0.114 * blue > 0.5 else "white"
