"""Which reader takes a path, and which files it will read."""

import glob
import re
from pathlib import Path

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zip")
# By name, so that a format's libraries are imported only when a file has to be parsed.
READERS = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".tab"], "text"),
    **dict.fromkeys([".xlsx", ".xls", ".ods"], "spreadsheet"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".h5ad", ".zarr"], "h5ad"),
    ".npy": "npy",
    ".npz": "npz",
    ".h5": "cell_ranger",
    ".mtx": "tenx",
    ".loom": "loom",
    ".rds": "rds",
    ".fcs": "fcs",
    ".gct": "gct",
    ".cls": "cls",
}
WORKBOOK_STARTS = (b"PK", b"\xd0\xcf", b"\x09")  # zip, OLE and bare BIFF
NAMES_OF = {
    "barcodes": re.compile(r"(.*)(barcodes|cells)\.(tsv|txt|csv)", re.IGNORECASE),
    "features": re.compile(r"(.*)(features|genes|peaks)\.(tsv|txt|csv)", re.IGNORECASE),
}


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def ending(path: Path) -> str:
    return uncompressed(path).suffix.lower()


def locate(path: Path) -> tuple[str, list[Path]]:
    """The reader, and the files. Of a 10x matrix, the first is the matrix itself."""
    if path.is_dir() and (ending(path) == ".zarr" or (path / "obs").is_dir()):
        return "h5ad", sorted(file for file in path.rglob("*") if file.is_file())
    if members := _members(path):
        matrices = [file for file in members if ending(file) == ".mtx"]
        return locate(matrices[0]) if len(matrices) == 1 else ("folder", members)
    if ending(path) == ".mtx" and path.exists():
        return "tenx", [path, *names_beside(path).values()]
    if any(own.fullmatch(uncompressed(path).name) for own in NAMES_OF.values()):
        for matrix in sorted(path.parent.glob("*.mtx*")):
            if path in names_beside(matrix).values():
                return locate(matrix)
    # Many programs write text under an ending of their own, under none, or as .xls.
    reader = READERS.get(ending(path), "text")
    if path.suffix.lower() == ".xls" and path.is_file():
        with path.open("rb") as stream:
            reader = reader if stream.read(2).startswith(WORKBOOK_STARTS) else "text"
    return reader, [path]


def names_beside(matrix: Path) -> dict[str, Path]:
    """Its barcodes and features: the files that have its prefix, or else the only such file."""
    found = {}
    for part, pattern in NAMES_OF.items():
        prefixes = {
            file: named[1].rstrip("._-")
            for file in sorted(matrix.parent.iterdir())
            if (named := pattern.fullmatch(uncompressed(file).name))
        }
        own = [file for file, prefix in prefixes.items() if _starts_with(matrix.name, prefix)]
        if own or len(prefixes) == 1:
            found[part] = max(own or prefixes, key=prefixes.__getitem__)  # the longest
    return found


def _starts_with(name: str, prefix: str) -> bool:
    """`s1` starts `s1_matrix.mtx`, and not `s10_matrix.mtx`."""
    return not prefix or bool(re.match(rf"{re.escape(prefix)}(?:[._-]|matrix)", name))


def _members(path: Path) -> list[Path]:
    """The files of a folder and of the folders in it, or those that a pattern matches."""
    if path.is_dir():
        found = [*path.glob("*"), *path.glob("*/*")]
    elif "*" in str(path) and not path.exists():
        pattern = "*".join(map(glob.escape, str(path).split("*")))
        found = [Path(name) for name in glob.glob(pattern)]  # noqa: PTH207
    else:
        return []
    return sorted(file for file in found if file.is_file() and not file.name.startswith("."))
