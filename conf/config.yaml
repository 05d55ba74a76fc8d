defaults:
  - _self_
  - data: digits
  - method: som
  - study: null
  - override hydra/sweeper: reseed
  - override hydra/help: reseed

seed: 1000
scatter_seeds: false  # true swaps each seed for one drawn from the whole 32-bit range
name: null  # the MLflow experiment; by default the data set's name
sweep: null  # a name for this command's runs; by default made from what it runs
rare: null  # the classes to follow, such as [a,b]; by default the three smallest

data:
  path: null  # your own file, in place of the built-in set
  label: null  # its column of labels
  log: false  # log2(x + 1)
  scale: true  # z-score each feature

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
