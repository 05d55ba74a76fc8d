"""What a column's header says about it."""

import re
import unicodedata
from enum import Enum


class Role(Enum):
    """A column that describes the samples, and so is never a feature, even if it is numeric."""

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
