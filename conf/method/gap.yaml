# @package _global_
max_k: 40  # the most clusters to try

estimator:
  _target_: reseed.GapKMeans
  max_k: ${max_k}
  random_state: ${seed}
