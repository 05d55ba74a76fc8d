"""What a column's header says about it."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum

from reseed.data.table import listing
from reseed.errors import ReseedError, did_you_mean


class Role(Enum):
    """A column that describes the samples, and so is never a feature, even if it is numeric."""

    GENE = re.compile(
        r"genes?|(hugo|hgnc|gene) ?(symbol|name)s?|id ref|(composite element|hybridization) ref"
        r"|(entrez|ensembl)( gene| transcript)?( ?id)?|probe ?set"
        r"|(gene|transcript|protein|probe|probe ?set|mirna|feature|tracking|otu|asv) ?ids?"
    )
    ID = re.compile(
        r"(.+ )?(ids?|identifier|barcode|uuid)|name"
        r"|(sample|patient|subject|specimen|cell|case)( ?(id|name|no|nr|number))?"
    )
    INDEX = re.compile(r"|unnamed( \d+)+|index|idx|row( ?(names?|no|nr|number))?|level 0|no|nr")
    GROUP = re.compile(
        r"(.+ )?(labels?|class|classes|cluster|subtype)|label \d+|(cell ?)?type|y true"
        r"|target|group|category|batch|outcome|diagnosis|species|condition"
    )


MEASURED = {"IDS", "NO"}  # in capitals these are a gene and a gas

# In a table of genes, these columns describe the genes and are not samples.
ABOUT_GENES = re.compile(
    r"chr(om(osome)?)?|(gene[ _.]?)?(start|end|length|strand|width)|position|genomic_coordinate"
    r"|gc([ _.]?content)?|basemean|log2foldchange|logfc|p[._]?val(ue)?|padj|fdr|gweight"
    r"|(start|end)_position|chromosome_name|aveexpr|adj.p.val|logcpm|lfcse|mean|average|total|sum"
    r"|(.+[ .])?detection[ .]pval|((unique|razor . unique) )?peptides|score|q.value"
)
# And these rows are counting programs' tallies, or facts about the samples.
NOT_GENES = re.compile(
    r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|[Aa]ge|[Ss]ex|[Ss]tage"
)


def role(name: str, label: str | None) -> Role | None:
    if label is not None and folded(name) == folded(label):
        return Role.GROUP
    if name in MEASURED:
        return None
    # 'SampleID', 'sample_id' and 'Sample.Id' all become 'sample id'.
    spaced = re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", name)
    words = re.sub(r"[\s_.:#]+", " ", folded(spaced)).strip()
    return next((role for role in Role if role.value.fullmatch(words)), None)


def folded(name: str) -> str:
    """The same for names that differ only in letter case, outer spaces or Unicode form."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def choose(names: Sequence[str], wanted: str, kind: str, setting: str) -> int:
    """Where `wanted` is among a file's columns, sheets or layers, in any letter case."""
    found = [i for i, name in enumerate(names) if name == wanted] or [
        i for i, name in enumerate(names) if folded(name) == folded(wanted)
    ]
    if len(found) > 1:
        raise ReseedError(f"There are {len(found)} {kind}s called {wanted!r}. Rename all but one.")
    if not found:
        others = f"The {kind}s are {listing(names)}." if names else "Try data.label_file."
        raise ReseedError(
            f"There is no {kind} {wanted!r} for {setting}.{did_you_mean(wanted, names)} {others}"
        )
    return found[0]
