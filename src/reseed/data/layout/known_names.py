"""What a list of names looks like: those of samples, of genes, of replicates, or mere numbers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import filterfalse, pairwise

from reseed.data.layout.roles import FEATURE_WORDS, MEASURE_WORDS, SAMPLE_WORDS, words

SAMPLE = re.compile(
    r"(.+[_:])?[ACGT]{12,}([-._]\d+)?|(TCGA|GTEX|TARGET)[-.].+|(GSM|[SED]R[RSX]|SAM[NED]A?)\d+.*"
    r"|(?i:(sample|patient|subject|donor|cell)[ ._-]?\d+"
    r"|.+\.(bam|sam|cram|fastq|fq|cel|rcc|fcs|mzx?ml|wiff)\b.*)"
)
FEATURE = re.compile(
    r"ENS[A-Z]*[GTP]\d{6,}.*|[NX][MR]_\d+.*|.+_(at|st)|ILMN_\d+|cg\d{8}|FBgn\d+|AT\dG\d{5}"
    r"|WBGene\d+|HMDB\d+|[0-9a-f]{32}|rs\d+|chr\w+[:_-]\d+[_-]\d+|(sp|tr)\|\w+\|.+"
    r"|[a-z]{3}-(?i:mir|let)-.+|(?i:gene|probe|otu|asv)[ ._-]?\d+"
    r"|[dk]__.+|(Bacteria|Archaea|Eukaryota|Fungi)[;|].+"
)
# Symbols follow no pattern, but nearly every list of genes has some of these families.
GENE_FAMILY = re.compile(
    r"(?i)(RP[LS]|SLC|ZNF|KRT|COL|CXCL|CCL|CYP|HOX[A-D]|IL|MMP|CDK|TMEM|S100A)\d+[A-Z]?\d*"
    r"|HLA-.+|GAPDH|ACTB|B2M|TP53|EGFR|ERBB2|ESR1|BRCA[12]|PTEN|KRAS|MYC|MALAT1"
)
AXIS = re.compile(r"(?i)(f|feat(ure)?|var|dim|pc|umap|t?_?sne)[ ._-]?\d+")
PLAIN_STEMS = SAMPLE_WORDS | {"s", "p", "c", "id", "obs", "row", "unit", "point"}
ENOUGH_NAMES, MOST_GENES = 10_000, 100_000  # of more, an even spread is looked at


def are_features(names: Sequence[str]) -> bool:
    """Whether they are plainly those of genes, probes, taxa and the like."""
    names = names[:: len(names) // MOST_GENES + 1]
    known = {name for name in names if GENE_FAMILY.fullmatch(name)}
    families = {re.sub(r"[\d-].*", "", name.upper()) for name in known}
    return mostly(FEATURE, names) or (len(families) >= 3 and len(known) >= len(names) / 200)


def are_a_scale(names: Sequence[str]) -> bool:
    """As years and wavelengths are. It takes more of them to show one that falls."""
    if len(names) < 2 or not all(re.fullmatch(r"\d+(\.\d+)?", name) for name in names):
        return False
    steps = [float(after) - float(before) for before, after in pairwise(names)]
    return min(steps) > 0 or (max(steps) < 0 and len(steps) > 3)


def are_serial(names: list[str]) -> bool:
    """As `1, 2, 3` and `s1, s2, s3` are, which say nothing of what they count."""
    stems = {re.sub(r"\d+", "", name) for name in names}
    numbers = [int(own[-1][:18]) if (own := re.findall(r"\d+", n)) else -1 for n in names]
    are_close = min(numbers) >= 0 and max(numbers) - min(numbers) < 3 * len(names)
    return are_close and len(stems) <= max(2, len(names) / 10)


def are_serial_samples(names: list[str]) -> bool:
    """As `s1, s2, s3` are."""
    stems = {word for name in names for word in words(name) if not word.isdecimal()}
    return bool(stems) and stems <= PLAIN_STEMS and are_serial(names)


def replicates(names: Sequence[str]) -> list[str]:
    """Those in groups that are each counted from their start: `ctl_a, ctl_b, ko1, ko2`.

    None, unless there are two groups and they have most of the names.
    """
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    others = MEASURE_WORDS | FEATURE_WORDS | {"r", "rep"}
    for name in filterfalse(AXIS.fullmatch, names):
        *group, mark = [word for word in words(name) if word not in others] or [""]
        groups[" ".join(group)][name] = mark.lstrip("0")
    counted = [
        members
        for group, members in groups.items()
        if len(group) > 1 and any({*start} <= {*members.values()} for start in ("12", "ab"))
    ]
    found = [name for members in counted for name in members]
    return found if len(counted) > 1 and 2 * len(found) > len(names) else []


def mostly(pattern: re.Pattern[str], names: Sequence[str]) -> bool:
    some = names[:: len(names) // ENOUGH_NAMES + 1]
    return sum(1 for name in some if pattern.fullmatch(name)) > len(some) / 2
