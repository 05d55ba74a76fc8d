# @package _global_
capacity: 20
k: ${capacity}  # the number of communities to which the resolution is tuned
neighbors: 15
resolution: null  # skips the tuning

estimator:
  _target_: reseed.Leiden
  n_clusters: ${k}
  n_neighbors: ${neighbors}
  resolution: ${resolution}
  random_state: ${seed}
