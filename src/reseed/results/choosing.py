"""From the names that a user types to an experiment, a study and a configuration."""

import re
from shlex import quote
from typing import TypeVar

from reseed.aggregation import Configuration, Study, recommendation
from reseed.errors import ReseedError, did_you_mean
from reseed.tracking import DataRecord, Store

PURPOSES = {
    "reproducible": recommendation.REPRODUCIBILITY,
    "rare": recommendation.RARE,
    "map": recommendation.MAP,
    "count": recommendation.COUNT,
}
MOST_LISTED = 40

Item = TypeVar("Item")


def only_experiment(store: Store) -> str:
    if len(names := store.names()) != 1:
        raise ReseedError(f"Choose an experiment with name=NAME. There are: {', '.join(names)}.")
    return names[0]


def on_data(items: list[tuple[DataRecord, Item]], wanted: str | None) -> Item:
    """The only one, or the one whose data has this name or whose fingerprint starts so."""
    found = [
        item
        for data, item in items
        if wanted is None or wanted == data.name or data.fingerprint.startswith(wanted)
    ]
    if len(found) != 1:
        choices = (f"\n  data={d.fingerprint[:6]}  {d.title}, {d.steps}" for d, _ in items)
        raise ReseedError(f"Choose one of this experiment's data sets:{''.join(choices)}")
    return found[0]


def configuration(study: Study, wanted: str | None) -> Configuration:
    """By its title, by words that only its title has, or by what it is recommended for."""
    if found := matching(study, wanted):
        return found
    several = _having(study, wanted) if wanted else []
    titles = [c.title for c in several or study.configurations]
    problem = "The study recommends none yet, so choose a configuration."
    if wanted in PURPOSES:
        problem = f"The study recommends no configuration for config={wanted}."
    elif several:
        problem = f"Several configurations match {wanted!r}."
    elif wanted:
        problem = f"No configuration is {wanted!r}.{did_you_mean(wanted, titles)}"
    listed = "".join("\n  " + quote(f"config={title}") for title in titles[:MOST_LISTED])
    more = "\n  and more, which the report lists" * (len(titles) > MOST_LISTED)
    raise ReseedError(f"{problem} There are:{listed}{more}")


def matching(study: Study, wanted: str | None) -> Configuration | None:
    if wanted is None or wanted in PURPOSES:
        advised = {
            advice.purpose: advice.configuration for advice in recommendation.recommend(study)
        }
        if wanted is None and len(study.distinct) == 1:
            return study.distinct[0]
        return advised[PURPOSES[wanted or "reproducible"]]
    words, having = set(wanted.split()), _having(study, wanted)
    for found in (
        [c for c in having if words == set(c.title.split())],
        [c for c in having if c.resamples not in having],
        [c for c in having if c.resamples not in having and c.method in words],
    ):
        if len(found) == 1:
            return found[0]
    return None


def _having(study: Study, wanted: str) -> list[Configuration]:
    """Each word may be a whole setting, or its value."""
    words = set(wanted.split())
    return [
        c
        for c in study.configurations
        if words <= {*c.title.split(), *re.findall(r"=(\S+)", c.title)}
    ]
