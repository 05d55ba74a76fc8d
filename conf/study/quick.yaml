# A small version of `paper`: each method, a few capacities, eight seeds.
seed: range(1000, 1008)
sweeps:
  - {method: [som, kmeans], capacity: [9, 25, 100]}
  - {method: [som_super, spectral, gmm, leiden], k: 9}
  - {method: hdbscan, min_cluster_size: [5, 15]}
  - {method: consensus, k: 9, seed: [1000, 1001, 1002, 1003, 1004]}
