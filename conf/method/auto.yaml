# @package _global_
voters: 12  # the subsamples that vote

estimator:
  _target_: reseed.AutoCluster
  n_subsamples: ${voters}
  random_state: ${seed}
