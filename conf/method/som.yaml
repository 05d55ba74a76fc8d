# @package _global_
capacity: 400
grid: ${square_side:${capacity}}  # 20 is 20 x 20; 12x8 is not square
lattice: rectangular  # or hexagonal
toroidal: false  # true joins opposite borders
steps: null  # 20,000, or the number of samples if that is more
sigma: null  # half the longer side
learning_rate: 0.5

estimator:
  _target_: reseed.SOM
  grid: ${grid}
  lattice: ${lattice}
  toroidal: ${toroidal}
  steps: ${steps}
  sigma: ${sigma}
  learning_rate: ${learning_rate}
  random_state: ${seed}
