"""What a column's header says about it. Most of it is evidence to be weighed, and no verdict."""

import re
from enum import Enum

from reseed.data.names import folded


class Role(Enum):
    """A column that describes the rows, and so is no feature, even if it is numeric."""

    GENE = re.compile(
        r"genes?|(hugo|hgnc|gene) ?(symbol|name)s?|id ref|(composite element|hybridization) ref"
        r"|(entrez|ensembl)( gene| transcript)?( ?id)?|probe ?set|otu|asv"
        r"|(gene|transcript|protein|probe|probe ?set|mirna|feature|tracking|otu|asv) ?ids?"
    )
    ID = re.compile(
        r"(.+ )?(ids?|identifier|barcode|uuid)|name"
        r"|(sample|patient|subject|specimen|cell|case)( ?(id|name|no|nr|number))?"
    )
    INDEX = re.compile(
        r"|unnamed( \d+)+|index|idx|level 0|no|nr|row( ?names?)?"
        r"|(row|file|event|record|line|serial|image|object) ?(no|nr|number|index)|event length"
    )
    GROUP = re.compile(
        r"(.+ )?(labels?|class|classes|cluster|subtype)|label \d+|(cell ?)?type|y true"
        r"|target|group|category|batch|outcome|diagnosis|species|condition"
        r"|(batch|donor|plate|platform|site|lane)( (no|nr|number))?"
    )


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MEASURED = {"IDS", "Ids", "NO"}  # spelled so, these are a gene and a gas

FEATURE_WORDS = _words(
    "gene genes symbol transcript isoform exon probe probeset feature features protein proteins "
    "peptide precursor metabolite metabolites compound lipid analyte assay marker variable "
    "parameter taxon taxa taxonomy clade genus otu asv pathway accession mirna sgrna cpg peak "
    "orf target species"
)
SAMPLE_WORDS = _words(
    "sample samples patient subject specimen cell case donor barcode animal mouse participant "
    "individual file filename run well"
)
TECHNICAL_WORDS = _words(
    "batch donor plate platform site lane run chip slide flowcell instrument machine operator lab "
    "center centre library pool protocol chemistry technology tech dataset study ident file "
    "sample patient subject individual mouse animal"
)
NAMING_WORDS = _words("id ids no nr num number name code barcode index idx key date version")
BIOLOGICAL_WORDS = _words("type class group primary tumor tumour anatomic biopsy status sex age")
TIME_WORDS = _words(
    "time date epoch elapsed t ts step frame cycle event tick ms sec secs seconds minute minutes "
    "hour hours day days week year"
)
# The unit of a column, as in `liver_fpkm`. A sample is often there once for each.
MEASURE_WORDS = _words(
    "count counts reads numreads unstranded stranded tpm fpkm rpkm cpm rpm uq normalized "
    "normalised norm raw expected est scaled estimate abundance abundances quantity intensity lfq "
    "maxlfq ibaq spectral area height signal expression value beta npx cq ct concentration "
    "peptides coverage pval detection ratio"
)
KIND_WORDS = MEASURE_WORDS | {"total", "unique", "razor", "mean", "avg", "sequence", "ms"}
# Beside samples in columns, these describe the features.
ANNOTATION_WORDS = _words(
    "chr chrom chromosome seqnames start end stop length len strand width position pos coordinate "
    "locus gc mean basemean average avg ave aveexpr median sd stdev std variance total sum min max "
    "fold foldchange fc logfc lfc lfcse logcpm stat statistic pval pvalue padj fdr qvalue qval "
    "score probability gweight weight mw mass mz mzmed mzmin mzmax rt rtmed rtmin rtmax retention "
    "charge npeaks peptides coverage conf"
)
# They go with either kind of word, and mean nothing alone.
FILLERS = _words(
    "row name base change time mol molecular kda bp effective eff content genomic sequence unique "
    "razor combined top num number of all first second ms per million mapped mirna "
    "lo hi se expr group"
)
SPELLED_AS_ONE = re.compile(r"\b(?:adj[ ._-]?)?([pq])[ ._-]?val(?:ue)?\b|\b(m)/z|\blog\d*", re.I)
WORD = re.compile(r"[^\W\d_]+|\d+")
ONLY_ABOUT_FEATURES = _words("chr chrom chromosome seqnames mz mzmed padj fdr logfc")

TALLY = re.compile(  # of a program that counts reads
    r"__\w+|_(ambiguous|empty|lowaqual|notaligned)|N_(unmapped|multimapping|noFeature|ambiguous)"
)
# As the first cell of a row, these say that it describes the samples.
FACT_WORDS = SAMPLE_WORDS | _words("age sex stage dose replicate rep time hour hours day days week")


def role(name: str) -> Role | None:
    if name in MEASURED:
        return None
    # 'SampleID', 'sample_id' and 'Sample.Id' all become 'sample id'.
    spaced = re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", name)
    plain = re.sub(r"[\s_.:#]+", " ", folded(spaced)).strip()
    return next((role for role in Role if role.value.fullmatch(plain)), None)


def words(name: str) -> list[str]:
    """`gene`, `length` and `2`, from `GeneLength_2`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", name)
    joined = SPELLED_AS_ONE.sub(
        lambda own: f" {own[1]}val " if own[1] else " mz " * bool(own[2]), spaced
    )
    return WORD.findall(joined.casefold())


def is_technical(name: str) -> bool:
    """As `batch` and `donor_id` are, and `primary_site` and `donor_disease` are not."""
    own = [word for word in words(name) if word.isalpha() and word not in NAMING_WORDS]
    is_its_subject = bool(own) and own[-1] in TECHNICAL_WORDS
    return is_its_subject and own != ["ident"] and BIOLOGICAL_WORDS.isdisjoint(own)


def describes_samples(name: str) -> bool:
    """Of a row among genes, whose symbols are in capitals or have other words."""
    is_fact = not name.isupper() and _is_only(name, FACT_WORDS, frozenset(["id", "no", "number"]))
    return is_fact or role(name) is Role.GROUP


def describes_features(name: str) -> bool:
    """As `Length`, `gene_start` and `row m/z` do, and `start_2` does not."""
    return _is_only(name, ANNOTATION_WORDS, FILLERS | FEATURE_WORDS)


def is_only_a_measure(name: str) -> bool:
    """As `TPM` and `stranded_first` are: they say what is measured, and not of which sample."""
    return _is_only(name, MEASURE_WORDS, FILLERS | ANNOTATION_WORDS)


def _is_only(name: str, telling: frozenset[str], others: frozenset[str]) -> bool:
    own = set(words(name))
    return bool(own & telling) and own - telling <= others
