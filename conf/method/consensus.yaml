# @package _global_
base: null  # the method whose fits vote, with all its keys; K-means if null
capacity: 20
k: ${capacity}  # null, as with a base that has no k, merges while most fits agree
n_runs: 25

estimator:
  _target_: reseed.Consensus
  n_clusters: ${k}
  n_runs: ${n_runs}
  base: ${base}
  random_state: ${seed}
