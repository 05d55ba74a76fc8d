"""Which way round a plain table is, from the names along its sides."""

import re
from collections.abc import Sequence

from reseed.data.readers.file import Options

SAMPLE = re.compile(
    r"(.+[_:])?[ACGT]{12,}([-._]\d+)?|(TCGA|GTEX|TARGET)[-.].+|(GSM|[SED]RR)\d+.*"
    r"|(?i:sample|patient|subject|donor|cell)[ ._-]?\d+"
)
GENE = re.compile(
    r"ENS[A-Z]*[GTP]\d{6,}.*|[NX][MR]_\d+.*|.+_(at|st)|ILMN_\d+|cg\d{8}|FBgn\d+|AT\dG\d{5}"
    r"|[a-z]{3}-(?i:mir|let)-.+|(?i:gene|probe)[ ._-]?\d+"
)
# Symbols follow no pattern, but nearly every list of genes has some of these families.
GENE_FAMILY = re.compile(
    r"(?i)(RP[LS]|SLC|ZNF|KRT|COL|CXCL|CCL|CYP|HOX[A-D]|IL|MMP|CDK|TMEM|S100A)\d+[A-Z]?\d*"
    r"|HLA-.+|GAPDH|ACTB|B2M|TP53|EGFR|ERBB2|ESR1|BRCA[12]|PTEN|KRAS|MYC|MALAT1"
)
ENOUGH_NAMES, MOST_GENES = 10_000, 100_000  # of more, an even spread is looked at
UNSETTLED = "Rows are taken as samples. If they are features, set data.transpose=true."


def features_in_rows(
    rows: Sequence[str], columns: Sequence[str], gene_header: str | None, options: Options
) -> tuple[bool, str | None]:
    """Whether to turn a table that has no label column, and a note that says why."""
    if options.transpose is not None:
        return options.transpose, None
    by_labels = options.are_samples(columns) - options.are_samples(rows)
    by_names = (_mostly(SAMPLE, columns) - _mostly(SAMPLE, rows)) + (_genes(rows) - _genes(columns))
    for evidence, reason in (
        (by_labels, "its names match what is known of the samples or features"),
        (by_names, "the names show that its rows are features and its columns samples"),
        (gene_header is not None, f"its column {gene_header!r} names genes"),
    ):
        if evidence > 0:
            return True, f"The table is turned, since {reason}. data.transpose=false overrules."
        if evidence < 0:
            return False, None
    return False, UNSETTLED


def _mostly(pattern: re.Pattern[str], names: Sequence[str]) -> bool:
    some = names[:: len(names) // ENOUGH_NAMES + 1]
    return sum(1 for name in some if pattern.fullmatch(name)) > len(some) / 2


def _genes(names: Sequence[str]) -> bool:
    names = names[:: len(names) // MOST_GENES + 1]
    known = {name for name in names if GENE_FAMILY.fullmatch(name)}
    families = {re.sub(r"[\d-].*", "", name.upper()) for name in known}
    return _mostly(GENE, names) or (len(families) >= 3 and len(known) >= len(names) / 200)
