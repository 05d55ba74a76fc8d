# @package _global_
capacity: 20
k: ${capacity}
n_init: 1
max_iter: 300
tol: 1.0e-4

estimator:
  _target_: reseed.KMeans
  n_clusters: ${k}
  n_init: ${n_init}
  max_iter: ${max_iter}
  tol: ${tol}
  random_state: ${seed}
