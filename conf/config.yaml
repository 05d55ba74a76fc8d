defaults:
  - _self_
  - data: digits
  - method: som
  - study: null
  - override hydra/sweeper: reseed
  - override hydra/help: reseed

seed: 1000
scatter_seeds: false  # true swaps each seed for one drawn from the whole 32-bit range
subsample: 1  # the share of the samples that each seed draws, such as 0.8
subsample_features: 1  # and of the features
choices: auto  # true also tries other preprocessing; auto only tries leaving out data.batch
device: auto  # cpu or cuda; auto takes a GPU where it is faster
max_fit_minutes: 60  # a fit that takes longer is stopped, and fails; null for no limit
name: null  # the MLflow experiment; by default the data set's name
sweep: null  # a name for this command's runs; by default made from what it runs
rare: null  # the classes to follow, such as [a,b]; by default the three smallest
runs_per_job: null  # how many runs share one Hydra job; by default as many as pays
pack: null  # reseed sets this for each job: the file that lists its runs

data:
  path: null  # your own file, in place of the built-in set
  memory: null  # reseed sets this for data that comes from Python
  assay: null  # single_cell or cytometry, which the presets set: it tells the `auto` steps what to do
  transpose: null  # true if its rows are features; by default worked out from the file
  sheet: null  # of a workbook
  layer: null  # of an .h5ad, .loom or .rds: a layer, raw, or an embedding such as X_pca
  header: null  # whether the first row names the columns; by default worked out
  columns: null  # the columns to use, such as [a,b] or LFQ*; for long form, [sample,feature,value]
  drop: null  # the columns to leave out
  compensate: null  # by an FCS file's own spillover matrix; by default if it has one
  label: null  # the column, row or annotation that holds the labels
  label_file: null  # a second file with sample ids and labels, or a .cls
  label_prefix: false  # true takes `brain` from the id `brain.391`
  keep_na_labels: false  # true makes classes of labels such as NA, which else mean "no label"
  covariates: null  # annotations to hold the clusters against, besides the plainly technical ones
  group: null  # the column of mice, donors or machines that subsamples take whole; or prefix
  # Preprocessing, in the order in which it applies. `auto` follows what the values are.
  missing: auto  # median, zero or refuse
  clip: null  # [low,high]
  normalize: auto  # scale each sample's counts to this total; true for the median total
  log: auto  # log2(x + 1)
  arcsinh: auto  # arcsinh(x / this cofactor), for cytometry
  standardize_samples: false
  top_features: null  # keep this many
  top_by: auto  # variance, or dispersion, which allows for the mean
  scale: true  # z-score each feature; or robust, or false
  batch: null  # the annotation to correct for
  pca: null  # keep this many principal components
  unit_length: false  # for cosine distance

hydra:
  mode: MULTIRUN  # a single run is a sweep of one: checked, resumed and summarised alike
  job:
    name: job
  sweep:
    dir: multirun/${now:%Y-%m-%d}/${now:%H-%M-%S.%f}
  # The terminal belongs to the progress bar.
  hydra_logging:
    root:
      level: WARNING
  job_logging:
    root:
      handlers: [file]
