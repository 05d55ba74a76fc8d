# @package _global_
capacity: 20
k: ${capacity}
max_iter: 100
tol: 1.0e-3
reg_covar: 1.0e-6

estimator:
  _target_: reseed.GMM
  n_components: ${k}
  max_iter: ${max_iter}
  tol: ${tol}
  reg_covar: ${reg_covar}
  random_state: ${seed}
