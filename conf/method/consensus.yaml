# @package _global_
capacity: 20
k: ${capacity}
n_runs: 25  # the K-means fits that vote

estimator:
  _target_: reseed.Consensus
  n_clusters: ${k}
  n_runs: ${n_runs}
  random_state: ${seed}
