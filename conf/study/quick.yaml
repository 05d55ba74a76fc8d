# A small version of `paper`, with the batch map, subsamples and the number of clusters.
seed: range(1000, 1008)
sweeps:
  - {method: [som, som_batch, kmeans], capacity: [9, 25, 100]}
  - {method: [som_super, spectral, gmm, leiden], k: 9}
  - {method: hdbscan, min_cluster_size: [5, 15]}
  - {method: consensus, k: 9, seed: [1000, 1001, 1002, 1003, 1004]}
  - {method: gap, seed: [1000, 1001, 1002, 1003, 1004]}
  - {method: [som_batch, kmeans], capacity: [9, 25, 100], subsample: 0.8}
  - {method: [spectral, gmm, leiden], k: 9, subsample: 0.8}
  - {method: hdbscan, min_cluster_size: [5, 15], subsample: 0.8}
