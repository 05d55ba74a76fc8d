# @package _global_
capacity: 20
k: ${capacity}
n_init: 20
grid: 20
lattice: rectangular  # or hexagonal
toroidal: false  # true joins opposite borders
steps: null
sigma: null
learning_rate: 0.5

estimator:
  _target_: reseed.SuperSOM
  n_clusters: ${k}
  n_init: ${n_init}
  grid: ${grid}
  lattice: ${lattice}
  toroidal: ${toroidal}
  steps: ${steps}
  sigma: ${sigma}
  learning_rate: ${learning_rate}
  random_state: ${seed}
