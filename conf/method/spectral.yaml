# @package _global_
capacity: 20
k: ${capacity}
neighbors: 15  # counts the sample itself

estimator:
  _target_: reseed.Spectral
  n_clusters: ${k}
  n_neighbors: ${neighbors}
  random_state: ${seed}
