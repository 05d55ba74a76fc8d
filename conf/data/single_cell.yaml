# The usual steps for UMI counts. Sparse counts stay sparse until the genes are chosen.
builtin: null
normalize: 10000
log: true
top_features: 2000
scale: true
pca: 50
