# @package _global_
capacity: 400
grid: ${square_side:${capacity}}  # 20 is 20 x 20; 12x8 is not square
lattice: rectangular  # or hexagonal
toroidal: false  # true joins opposite borders
epochs: 15  # of annealing
sigma: null  # a third of the longer side
rounds: 4  # on the samples, after the annealing
final_sigma: null  # lower follows the data, higher keeps order; by default each fit weighs the two
max_samples: 100000  # to train on; all are placed

estimator:
  _target_: reseed.BatchSOM
  grid: ${grid}
  lattice: ${lattice}
  toroidal: ${toroidal}
  epochs: ${epochs}
  sigma: ${sigma}
  rounds: ${rounds}
  final_sigma: ${final_sigma}
  max_samples: ${max_samples}
  random_state: ${seed}
