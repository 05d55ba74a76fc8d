# The six growing networks beside the SOM, K-means and HDBSCAN.
seed: range(1000, 1010)
sweeps:
  - {method: [gesom_chain, gesom_tree, gng, igg, gsom, growing_grid]}
  - {method: consensus, base: [gesom_chain, gesom_tree], n_runs: 9, seed: "range(1000, 1005)"}
  - {method: som, grid: 30}
  - {method: kmeans, k: [2, 5, 10, 25]}
  - {method: hdbscan, min_cluster_size: [5, 15]}
