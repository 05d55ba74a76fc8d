# @package _global_
capacity: 900  # it grows until it has at least this many nodes

estimator:
  _target_: reseed.GrowingGrid
  nodes: ${capacity}
  random_state: ${seed}
