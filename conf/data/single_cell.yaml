# Counts are scaled to 10,000 in each cell and logged, unless that has been done.
# Sparse counts stay sparse until the genes are chosen.
builtin: null
assay: single_cell
top_features: 2000
scale: true
pca: 50
