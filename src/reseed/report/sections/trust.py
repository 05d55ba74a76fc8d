"""Which clusters and samples come back, and what marks them."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reseed.metrics import DISSOLVED, STABLE
from reseed.report import display
from reseed.report.blocks import Block, Evidence, Heading, Picture, Table, Text
from reseed.report.figures import clusters
from reseed.result import Configuration
from reseed.result.answer import SMALL
from reseed.result.cluster_tables import ladders, pac

MOST_ROWS, MOST_UNFOLDED = 100, 12
MOST_TREES = 2


def rare_groups(evidence: Evidence) -> Iterator[Block]:
    study, table = evidence.study, evidence.tables["rare_groups"].head(MOST_ROWS)
    if table.empty:
        return
    unit = study.data.group
    cells = {
        "Group": table["group"],
        "Found as": table["configuration"] + ", cluster " + table["cluster"],
        "First samples": [
            ", ".join(study.data.ids[group.samples[:3]]) for group in study.groups[:MOST_ROWS]
        ],
        **_classes(table),
        **({"Follows": table["flag"]} if table["flag"].any() else {}),
        "Samples": table["size"],
        **({f"Values of {unit.name}": table["groups_spanned"]} if unit else {}),
        "Jaccard": table["jaccard"].map("{:.2f}".format),
        f"Configurations, of {len(study.distinct)}": table["found_by"],
    }
    yield Table(
        "Candidate rare groups",
        f"Clusters of at most {SMALL:.0%} of the samples that keep coming back and lie apart. "
        "The labels had no part in finding them. Their samples are in "
        f"rare_group_samples.csv.{_cut(len(study.groups))}",
        pd.DataFrame(cells),
        "rare_groups",
        text_columns=len(cells) - 3 - bool(unit),
        folded=len(table) > 2 * MOST_UNFOLDED,
    )


def what_to_trust(evidence: Evidence) -> Iterator[Block]:
    study, table = evidence.study, evidence.tables["trust"]
    if not table.empty:
        yield Text(
            [
                "Each cluster of a configuration's typical run is looked for in other runs: on "
                "subsamples if there are any, else with other seeds. With a mean Jaccard index of "
                f"{STABLE} it is stable, and under {DISSOLVED} it has dissolved. A sample's "
                "consistency is the share of those runs that keep it in its cluster. For other "
                "configurations than these: reseed report 'config=TITLE'."
            ]
        )
        for c in study.focus:
            yield from _one_by_one(evidence, c)
        yield Heading("All configurations")
        yield _summary(table)
    longest = sorted(ladders(study).items(), key=lambda item: -len(item[1]))
    focus = {c.series for c in study.focus}
    longest.sort(key=lambda item: (item[0] not in focus, item[1][0].is_map))
    for series, ladder in longest[:MOST_TREES]:
        yield Picture(
            f"How the clusters of {series} split",
            "A row is one capacity's typical run, and a box one cluster, as wide as it is large. "
            "Ribbons carry at least a tenth of the cluster below. One that runs straight down "
            "is a group that more capacity leaves whole; crossing ones are borders that move.",
            partial(clusters.tree, ladder),
            f"tree-{series}",
        )


def markers(evidence: Evidence) -> Iterator[Block]:
    study = evidence.study
    if reason := study.why_unmarked:
        yield Text([f"Markers are missing. {reason}"])
    if any(record.groups for record in study.marked):
        yield Text(
            [
                "Markers are the features that best tell a group from all other samples, higher "
                "(↑) or lower (↓), with their AUC. The panel is the first few that the lasso "
                "picks. Its balanced accuracy is cross-validated, the picking included. The groups "
                "came from these values, so this describes them, and does not show them to be real."
            ]
        )
    for index, record in enumerate(study.marked):
        cells = pd.DataFrame(map(_marker_cells, record.groups[:MOST_ROWS]))
        caption = f"Largest first. A panel takes ten samples.{_cut(len(record.groups))}"
        folded = len(cells) > MOST_UNFOLDED or index > 1
        yield Table(record.title, caption, cells, "markers", text_columns=3, folded=folded)


def _one_by_one(evidence: Evidence, c: Configuration) -> Iterator[Block]:
    if not (trust := c.trust):
        return
    yield Heading(c.title)
    share = (
        "" if trust.votes.shape[1] == len(trust.partition) else f"{trust.votes.shape[1]} random "
    )
    yield Picture(
        f"Against {trust.against}",
        f"Left: how often each pair of {share}samples shares a cluster, in the order of the "
        f"consensus. PAC, the share of pairs between 0.1 and 0.9, is {pac(trust):.3f}.",
        partial(clusters.trust, trust, evidence.palette.methods[c.method]["color"]),
        f"trust-{c.title}",
    )
    whole = evidence.tables["clusters"]
    whole = whole[whole["configuration"] == c.title]
    table = whole.head(MOST_ROWS)
    verdicts = [table["jaccard"] >= STABLE, table["jaccard"] < DISSOLVED, table["jaccard"].isna()]
    cells = {
        "Cluster": table["cluster"],
        "Verdict": np.select(verdicts, ["stable", "dissolved", "untested"], "doubtful"),
        **_classes(table),
        "Samples": table["size"],
        "Jaccard": [display.number(value, 2) for value in table["jaccard"]],
        "Runs that have it": table["recovered"]
        .map("{:.0%}".format, na_action="ignore")
        .fillna("–"),
        "Consistency": [display.number(value, 2) for value in table["consistency"]],
    }
    yield Table(
        f"The {len(whole):,} clusters of {c.title}",
        f"Largest first.{_cut(len(whole))}",
        pd.DataFrame(cells),
        "clusters",
        text_columns=len(cells) - 4,
        folded=len(table) > MOST_UNFOLDED,
    )


def _summary(table: pd.DataFrame) -> Table:
    cells = {
        "Configuration": table["configuration"],
        "Judged against": table["judged_against"],
        "Clusters": table["clusters"],
        "Stable": table["stable"],
        "Dissolved": table["dissolved"],
        "Samples in stable ones": table["share_in_stable"].map("{:.0%}".format),
        "Consistency": table["consistency"].map(display.number),
        "PAC": table["pac"].map(display.number),
    }
    caption = "Lower PAC is better, but it falls by itself as clusters get smaller."
    folded = len(table) > MOST_UNFOLDED
    return Table(
        "Stable clusters by configuration", caption, pd.DataFrame(cells), "trust", 2, folded
    )


def _marker_cells(group: Mapping[str, Any]) -> dict[str, Any]:
    marks = (
        "\u00a0".join([m["feature"], "↑↓"[m["auc"] < 0.5], f"{0.5 + abs(m['auc'] - 0.5):.2f}"])
        for m in group["markers"]
    )
    return {
        "Group": group["name"],
        "Markers": ", ".join(marks),
        "Panel": ", ".join(feature for feature, _ in group["panel"]),
        "Accuracy": "–" if group["accuracy"] is None else f"{group['accuracy']:.2f}",
        "Samples": f"{group['size']:,}",
    }


def _classes(table: pd.DataFrame) -> dict[str, list[str]]:
    if table["purity"].isna().all():
        return {}
    named = zip(table["class"], table["purity"], strict=True)
    return {"Main class": [f"{name} ({purity:.0%})" if name else "" for name, purity in named]}


def _cut(rows: int) -> str:
    return f" These are the first {MOST_ROWS} of {rows:,}." if rows > MOST_ROWS else ""
