# Consensus clustering of a cohort. The report holds each k against data without subtypes.
seed: range(1000, 1050)
subsample: 0.8
k: range(2, 11)
sweeps:
  - {method: hierarchical, linkage: [average, ward]}
  - {method: kmeans, n_init: 5}
