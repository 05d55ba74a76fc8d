"""How many clusters there are."""

from collections.abc import Iterator
from functools import partial

from reseed.outputs import Count
from reseed.report.blocks import Block, Evidence, Picture
from reseed.report.display import plotted
from reseed.report.figures import clusters, growth, types


def number_of_clusters(evidence: Evidence) -> Iterator[Block]:
    study = evidence.study
    if own := study.answer and study.answer.tree:
        yield Picture(
            "From broad types to fine ones",
            "The percentage at a split is the share of the subsamples that part its two sides too. "
            "A side can come back mixed with others, so a firm split need not give stable "
            "clusters. The numbers in brackets are samples. splits.csv has every split.",
            partial(types.tree, own),
            "types",
        )
    elif (counter := study.count_estimator) and counter.typical.output(Count):
        yield Picture(
            "Gap from structureless data",
            "How much better K-means fits the data than Gaussian or uniform data with the same "
            "covariance. A gap within the grey band can be chance. The dotted line is at the peak, "
            "or where the rise slows. If that k does not stand out, K-means' pieces are joined "
            f"where no valley parts them. This is seed {counter.typical.run.identity.seed}.",
            partial(clusters.gap_curve, counter, evidence.palette),
            "gap",
        )
    free = [c for c in plotted(study) if not c.has_fixed_capacity]
    yield Picture(
        "Clusters found, across seeds",
        "For the methods that fix no number of clusters. A disc's area is the share of the runs "
        "that found that many.",
        partial(growth.clusters_found, free, evidence.palette),
        "clusters-found",
    )
