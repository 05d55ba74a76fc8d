# @package _global_
voters: null  # the subsamples that vote

estimator:
  _target_: reseed.AutoCluster
  n_subsamples: ${voters}
  random_state: ${seed}
