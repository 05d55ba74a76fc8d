defaults:
  - default

template: |
  reseed run: fit every combination of the given values, and log the runs to MLflow.

    reseed run -m study=quick data.path=FILE data.label=COLUMN
    reseed run -m method=som grid=5,10,15,20,25 'seed=range(1000,1025)'
    reseed run -m method=som,kmeans capacity=25,100,400 'seed=range(25)'

  $APP_CONFIG_GROUPS
  capacity     the number of prototypes: k for K-means, the nearest square grid for a map
  seed         one seed, a list or a range
  subsample    the share of the samples that each seed draws, such as 0.8
  data.path    your file; data.label names its labels, and data.log=true takes log2(x + 1)
  name         the MLflow experiment; by default the data set's name
  study        a preset or your own YAML file; it ends with the report

  A fit is stopped after an hour; max_fit_minutes changes that.
  `reseed run method=NAME --cfg job --resolve` shows every key of a method, with its default.
  `reseed run --hydra-help` lists Hydra's own options.
