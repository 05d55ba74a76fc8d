"""What `--help` says. A command takes the keys that its text lists."""

import re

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

REPORT = """\
reseed report: build reports/NAME/ from the runs in MLflow.

  name=NAME        the experiment; 'name=[a,b]' compares several. Default: the only one.
  sweep=NAME       only this sweep's runs; 'sweep=[a,b]' compares several.
  'rare=[A,B]'     the classes to follow. Default: the three smallest.
  'config=[A,B]'   show these cluster by cluster, as in 'config=kmeans k=7'.
                   Default: the recommended ones.
  data.path=FILE   the study's data, if it has moved. Only new markers need it.
  overwrite=true   also replaces files of the report's names that you made or changed."""

EXPORT = """\
reseed export: write a configuration's clusters, and the model that places new samples.

  name=NAME        the experiment. Default: the only one.
  'config=TITLE'   such as 'config=kmeans k=7'; or a recommendation: reproducible (the
                   default), rare, map or count.
  out=FILE         a .csv, or an .h5ad whose obs gets the columns. Default: in exports/.
  prefix=TEXT      of the columns in an .h5ad. Default: reseed.
  overwrite=true   replaces files and columns that exist with other contents.
  model=FILE       or false, for none. Default: in exports/.
  keep_samples=true  lets the model hold single samples' values, for exact placement.
  device=NAME      auto, cpu or cuda. Default: auto.
  data=NAME        which data set, if the experiment has several.
  data.path=FILE   the study's data, if it has moved. Only the model needs it."""

PREDICT = """\
reseed predict: place new samples in the clusters of a saved model.

  model=FILE           from `reseed export`.
  data.path=FILE       the samples, as raw as the study's were. Features are matched by name.
  data.transpose=BOOL  whether its rows are features. Default: worked out from the names.
  data.layer=NAME      of an .h5ad. Default: the study's.
  data.sheet=NAME      of a workbook. Default: the study's.
  fill=true            lets the study's medians stand in for absent features.
  device=NAME          auto, cpu or cuda. Default: auto.
  out=FILE             a .csv, or an .h5ad whose obs gets the columns. Default: FILE-clusters.csv.
  prefix=TEXT          of the columns in an .h5ad. Default: reseed_predicted.
  overwrite=true       replaces a file or columns that exist with other contents."""

IMPORT = """\
reseed import: add clusters that were made elsewhere to a study, as runs.

  file=FILE         a table with the study's sample ids, or an .h5ad.
  'columns=[A,B]'   those that hold clusters; * stands for any text.
  method=WORD       what to call their tool, such as seurat. Default: imported.
  replicates=true   the columns are seeds of one configuration, and not one each.
  name=NAME         the experiment. Default: the only one.
  data=NAME         which data set, if the experiment has several."""

UI = """\
reseed ui: serve the MLflow UI on this folder's store, to this computer only.

  port=NUMBER    Default: the first free one from 5000."""


def keys(manual: str) -> list[str]:
    return re.findall(r"^  '?([\w.]+)=", manual, re.MULTILINE)
