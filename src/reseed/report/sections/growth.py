"""The networks that grow."""

from collections.abc import Iterator
from functools import partial

from reseed.outputs import Chain, Growth
from reseed.report.blocks import Animation, Block, Evidence, Heading, Picture
from reseed.report.figures import growth


def networks(evidence: Evidence) -> Iterator[Block]:
    plainest_last = sorted(evidence.study.configurations, key=lambda c: -len(c.variant))
    grown = {
        c.method + c.context: (c, own) for c in plainest_last if (own := c.typical.output(Growth))
    }
    for name, (c, history) in sorted(grown.items()):
        features = c.data.features.tolist()
        axes = [*features, ""][:2] if len(features) <= 2 else ["Component 1", "Component 2"]
        yield Heading(c.title)
        yield Picture(
            "Evolution of the network",
            f"Seed {c.typical.run.identity.seed}, the run that agrees best with the others, "
            "over the samples in grey. Eight colours take turns among the sub-networks.",
            partial(growth.snapshots, history, axes),
            f"{name}-evolution",
        )
        yield Animation("The same, as an animation", growth.film(history, axes), f"{name}-growth")
        yield Picture(
            "Neurons and sub-networks",
            "After each epoch. MLflow has the same curves for every run.",
            partial(growth.counts, history),
            f"{name}-counts",
        )
        if chain := c.typical.output(Chain):
            yield Picture(
                "Distance histogram",
                "Low bars are dense regions. Triangles mark the borders between sub-chains.",
                partial(growth.distance_histogram, chain),
                f"{name}-distances",
            )
