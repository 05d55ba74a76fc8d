# The answer, and beside it a small version of `paper` at capacities that follow the data.
seed: range(1000, 1008)
sweeps:
  - {method: auto, seed: 1000, choices: true}
  - {method: [som, som_batch], capacity: [medium, fine]}
  - {method: kmeans, capacity: [found, medium, fine]}
  - {method: [som_super, spectral, gmm, leiden], k: found}
  - {method: hdbscan, min_cluster_size: [5, 15]}
  - {method: consensus, k: found, seed: [1000, 1001, 1002, 1003, 1004]}
  - {method: auto, subsample: 0.8, seed: [1000, 1001, 1002, 1003, 1004]}
  - {method: som_batch, capacity: [medium, fine], subsample: 0.8}
  - {method: kmeans, capacity: [found, medium, fine], subsample: 0.8}
  - {method: [spectral, gmm, leiden], k: found, subsample: 0.8}
  - {method: hdbscan, min_cluster_size: [5, 15], subsample: 0.8}
