"""The networks that grow."""

from collections.abc import Iterator
from functools import partial

from reseed.report.blocks import Animation, Block, Evidence, Heading, Picture
from reseed.report.figures import growth


def networks(evidence: Evidence) -> Iterator[Block]:
    study = evidence.study
    features = study.data.features.tolist()
    axes = [*features, ""][:2] if len(features) <= 2 else ["Component 1", "Component 2"]
    grown = [c for c in study.configurations if "growth_epochs" in c.representative.exhibits]
    plainest_last = sorted(grown, key=lambda c: -len(c.variant))
    shown = {c.method + c.qualifier: c for c in plainest_last}  # one for each method
    for name, c in sorted(shown.items()):
        exhibits = c.representative.exhibits
        yield Heading(c.title)
        yield Picture(
            "Evolution of the network",
            f"Seed {c.representative.run.identity.seed}, the run that agrees best with the others, "
            "over the samples in grey. Eight colours take turns among the sub-networks.",
            partial(growth.snapshots, exhibits, axes),
            f"{name}-evolution",
        )
        yield Animation("The same, as an animation", growth.film(exhibits, axes), f"{name}-growth")
        yield Picture(
            "Neurons and sub-networks",
            "After each epoch. MLflow has the same curves for every run.",
            partial(growth.counts, exhibits),
            f"{name}-counts",
        )
        if "chain_distances" in exhibits:
            yield Picture(
                "Distance histogram",
                "Low bars are dense regions. Triangles mark the borders between sub-chains.",
                partial(growth.distance_histogram, exhibits),
                f"{name}-distances",
            )
