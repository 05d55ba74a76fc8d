# @package _global_
capacity: 1024
grid: ${square_side:${capacity}}  # rounded to a power of two

estimator:
  _target_: reseed.GSOM
  grid: ${grid}
  random_state: ${seed}
