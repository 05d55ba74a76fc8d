"""CLS files: the class of each sample of a GCT, in order."""

from typing import NoReturn

from reseed.data.options import Options
from reseed.data.readers.file import DataFile
from reseed.data.readers.text import lines
from reseed.errors import ReseedError


def read(file: DataFile, options: Options) -> NoReturn:
    raise ReseedError(
        "It holds labels alone. Give it as data.label_file, and its .gct as data.path."
    )


def rows(file: DataFile) -> list[list[str]]:
    with lines(file) as text:
        filled = [line.split() for line in text if line.strip()]
    if len(filled) < 3 or not filled[0][0].isdecimal() or not filled[1][0].startswith("#"):
        raise ReseedError(
            "A categorical CLS file has three lines: the numbers of samples and classes, "
            "'#' and the class names, and a label for each sample. Save it in that form."
        )
    names = " ".join(filled[1]).removeprefix("#").split()
    labels = [label for line in filled[2:] for label in line]
    used = list(dict.fromkeys(labels))
    if set(used) <= set(names):
        return [[label] for label in labels]
    are_numbers = all(label.isdecimal() for label in used)
    if len(used) != len(names):
        if are_numbers and max(map(int, used)) < len(names):
            return [[names[int(label)]] for label in labels]
        raise ReseedError(f"It names {len(names)} classes and uses {len(used)}. Make them agree.")
    if are_numbers and used != (by_number := sorted(used, key=int)):
        raise ReseedError(
            f"GSEA names classes in order of use, and GenePattern by number. Here they differ: "
            f"{used[0]} is {names[0]!r} to GSEA and {names[by_number.index(used[0])]!r} to "
            "GenePattern. Write the classes' names in place of the numbers on its third line."
        )
    return [[names[used.index(label)]] for label in labels]
