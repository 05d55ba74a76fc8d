defaults:
  - default

template: |
  reseed run: fit every combination of the given values, and log the runs to MLflow.

    reseed run -m method=som grid=5,10,15,20,25 'seed=range(1000,1025)'
    reseed run -m method=som,kmeans capacity=25,100,400 data.path=FILE data.label=COLUMN

  == Choices ==
  $APP_CONFIG_GROUPS
  == Keys, with their defaults (`reseed run method=NAME --help` shows another method's) ==
  $CONFIG
  `reseed run --hydra-help` lists Hydra's own options.
