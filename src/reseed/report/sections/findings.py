"""What the tables say, in plain sentences."""

from collections.abc import Iterator

from reseed.aggregation.findings import findings
from reseed.report.blocks import Block, Evidence, Questions


def in_words(evidence: Evidence) -> Iterator[Block]:
    yield Questions(findings(evidence.study))
