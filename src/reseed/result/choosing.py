"""From the words that a user types to a configuration."""

import re
from collections.abc import Mapping, Sequence
from shlex import quote

from reseed.errors import ReseedError, did_you_mean
from reseed.result.configuration import Configuration
from reseed.result.study import Purpose, StudyResult

MOST_LISTED = 40


def clustering(study: StudyResult, wanted: str | None) -> Configuration:
    """By what it is recommended for, by its title, or by words that only its title has."""
    if wanted == Purpose.RARE and study.unknown_classes:
        raise ReseedError(unknown_classes(study))
    found = matching(study.configurations, wanted or Purpose.ANSWER, study.recommended)
    if wanted is None and found is None and len(study.distinct) == 1:
        (found,) = study.distinct
    if found is None:
        raise not_found(study.configurations, wanted)
    if not (found.has_clusters or found is study.recommended.get(Purpose.ANSWER)):
        raise ReseedError(f"{found.title} found fewer than two clusters. Choose another config=.")
    return found


def unknown_classes(study: StudyResult) -> str:
    return (
        f"The labels no longer have {', '.join(study.unknown_classes)}, which rare= named. Name "
        "the classes again with `reseed report 'rare=[NAME]'`, or follow the smallest with rare=[]."
    )


def matching(
    configurations: Sequence[Configuration],
    wanted: str,
    recommended: Mapping[Purpose, Configuration],
) -> Configuration | None:
    if wanted in list(Purpose):
        return recommended.get(Purpose(wanted))
    words, having = set(wanted.split()), _having(configurations, wanted)
    for found in (
        [c for c in having if words == set(c.title.split())],
        [c for c in having if c.subsamples not in having],
        [c for c in having if c.subsamples not in having and c.method in words],
    ):
        if len(found) == 1:
            return found[0]
    return None


def not_found(configurations: Sequence[Configuration], wanted: str | None) -> ReseedError:
    several = _having(configurations, wanted) if wanted else []
    titles = [c.title for c in several or configurations]
    problem = "The study recommends none yet, so choose a configuration."
    if wanted in list(Purpose):
        problem = f"The study recommends no configuration for config={wanted}."
    elif several:
        problem = f"Several configurations match {wanted!r}."
    elif wanted:
        problem = f"No configuration is {wanted!r}.{did_you_mean(wanted, titles)}"
    listed = "".join("\n  " + quote(f"config={title}") for title in titles[:MOST_LISTED])
    more = "\n  and more, which the report lists" * (len(titles) > MOST_LISTED)
    return ReseedError(f"{problem} There are:{listed}{more}")


def _having(configurations: Sequence[Configuration], wanted: str) -> list[Configuration]:
    """Each word may be a whole setting, or its value."""
    words = set(wanted.split())
    return [
        c for c in configurations if words <= {*c.title.split(), *re.findall(r"=(\S+)", c.title)}
    ]
