"""The commands, their keys, and what `--help` says of them."""

import textwrap
from typing import NamedTuple


class Command(NamedTuple):
    name: str
    purpose: str
    keys: dict[str, tuple[str, str]]  # the form of each one's value, and its meaning

    @property
    def help(self) -> str:
        lines = [f"reseed {self.name}: {self.purpose}", ""]
        for key, (form, meaning) in self.keys.items():
            typed = f"'{key}={form}'" if "[" in form else f"{key}={form}"
            lines += textwrap.wrap(f"  {typed:<21}{meaning}", 100, subsequent_indent=" " * 23)
        return "\n".join(lines)


OVERVIEW = """\
reseed: which clustering can you trust, and which rare groups does it lose?

  reseed run -m KEY=VALUES ...   fit every combination and log the runs to MLflow
  reseed report [name=NAME]      build the recommendation, the tables and the report
  reseed export [config=TITLE]   write a configuration's clusters and its model
  reseed predict model=FILE ...  place new samples in those clusters
  reseed import file=FILE ...    add clusters from Seurat, scanpy or R as runs
  reseed ui [port=5000]          browse the runs in the MLflow UI

Examples:
  reseed run -m study=quick data.path=expression.tsv data.label=subtype name=cohort
  reseed run -m method=som_batch,kmeans capacity=25,100,400 'seed=range(25)' subsample=0.8
  reseed export name=cohort config=rare

`reseed COMMAND --help` lists a command's keys."""

NAME = "NAME", "the experiment. Default: the only one."
DATA = "NAME", "which data set, if there are several; or the date of earlier values."
DEVICE = "NAME", "auto, cpu or cuda. Default: auto."
OUT = "a .csv, or an .h5ad whose obs gets the columns."

REPORT = Command(
    "report",
    "build reports/NAME/ from the runs in MLflow.",
    {
        "name": ("NAME", "the experiment; 'name=[a,b]' compares several. Default: the only one."),
        "sweep": ("NAME", "only this sweep's runs; 'sweep=[a,b]' compares several."),
        "rare": ("[A,B]", "the classes to follow from now on. 'rare=[]' is the three smallest."),
        "config": ("[A,B]", "show these cluster by cluster. Default: the recommended ones."),
        "data": DATA,
        "data.path": ("FILE", "the study's data, if it has moved. Only new markers need it."),
        "overwrite": ("true", "also replaces files of the report's that you made or changed."),
    },
)
EXPORT = Command(
    "export",
    "write a configuration's clusters, and the model that places new samples.",
    {
        "name": NAME,
        "config": (
            "TITLE",
            "such as 'config=kmeans k=7'; or a recommendation: answer (the default), reproducible, "
            "rare, map or count.",
        ),
        "out": ("FILE", f"{OUT} Default: in exports/."),
        "prefix": ("TEXT", "of the columns in an .h5ad. Default: reseed."),
        "overwrite": ("true", "replaces files and columns that exist with other contents."),
        "model": ("FILE", "or false, for none. Default: in exports/."),
        "keep_samples": ("true", "lets the model hold samples' values, for exact placement."),
        "device": DEVICE,
        "data": DATA,
        "data.path": ("FILE", "the study's data, if it has moved. Only the model needs it."),
    },
)
PREDICT = Command(
    "predict",
    "place new samples in the clusters of a saved model.",
    {
        "model": ("FILE", "from `reseed export`."),
        "data.path": ("FILE", "the samples, as raw as the study's were. Names match features."),
        "data.transpose": ("BOOL", "whether its rows are features. Default: told by the names."),
        "data.header": ("BOOL", "whether its first row names the columns. Default: worked out."),
        "data.columns": (
            "[A,B]",
            "the columns to use; * stands for any text. Default: the study's.",
        ),
        "data.drop": ("[A,B]", "the columns to leave out."),
        "data.compensate": ("BOOL", "of an FCS file. Default: the study's."),
        "data.layer": ("NAME", "of an .h5ad, .loom or .rds. Default: the study's."),
        "data.sheet": ("NAME", "of a workbook. Default: the study's."),
        "fill": ("true", "lets the study's medians stand in for absent features."),
        "device": DEVICE,
        "out": ("FILE", f"{OUT} Default: FILE-clusters.csv."),
        "prefix": ("TEXT", "of the columns in an .h5ad. Default: reseed_predicted."),
        "overwrite": ("true", "replaces a file or columns that exist with other contents."),
    },
)
IMPORT = Command(
    "import",
    "add clusters that were made elsewhere to a study, as runs.",
    {
        "file": ("FILE", "a table with the study's sample ids, or an .h5ad."),
        "columns": ("[A,B]", "those that hold clusters; * stands for any text."),
        "method": ("WORD", "what to call their tool, such as seurat. Default: imported."),
        "replicates": ("true", "the columns are seeds of one configuration, and not one each."),
        "name": NAME,
        "data": DATA,
    },
)
UI = Command(
    "ui",
    "serve the MLflow UI on this folder's store, to this computer only.",
    {"port": ("NUMBER", "Default: the first free one from 5000.")},
)
