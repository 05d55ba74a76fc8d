# The stability paper's whole protocol.
seed: range(1000, 1025)
sweeps:
  - {method: som, grid: [5, 10, 15, 20, 25, 30]}
  - {method: kmeans, k: [19, 20, 25, 50, 100, 200, 400], n_init: [1, 10, 20]}
  - {method: kmeans, k: 20, scatter_seeds: true}  # the seed-block check
  - {method: [som_super, spectral, gmm, leiden], k: 20}
  - {method: hdbscan, min_cluster_size: [50, 100, 200, 400]}
  # Seed 1000 is the paper's one consensus, of the 25 K-means runs. Four more measure its stability.
  - {method: consensus, k: 20, seed: [1000, 1001, 1002, 1003, 1004]}
