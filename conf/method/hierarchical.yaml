# @package _global_
capacity: 20
k: ${capacity}
linkage: average  # or ward, or complete
distance: correlation  # or euclidean

estimator:
  _target_: reseed.Hierarchical
  n_clusters: ${k}
  linkage: ${linkage}
  distance: ${distance}
