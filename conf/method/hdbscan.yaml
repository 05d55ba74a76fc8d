# @package _global_
min_cluster_size: 5
min_samples: null  # min_cluster_size

estimator:
  _target_: reseed.HDBSCAN
  min_cluster_size: ${min_cluster_size}
  min_samples: ${min_samples}
