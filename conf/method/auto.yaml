# @package _global_
estimator:
  _target_: reseed.AutoCluster
  random_state: ${seed}
