# @package _global_
capacity: 400
grid: ${square_side:${capacity}}  # 20 is 20 x 20; 12x8 is not square
lattice: rectangular  # or hexagonal
toroidal: false  # true joins opposite borders
epochs: 15  # of annealing
sigma: null  # a third of the longer side
rounds: 4  # of K-means, after the annealing
final_sigma: 0.85  # lower follows the data more closely; higher keeps more order

estimator:
  _target_: reseed.BatchSOM
  grid: ${grid}
  lattice: ${lattice}
  toroidal: ${toroidal}
  epochs: ${epochs}
  sigma: ${sigma}
  rounds: ${rounds}
  final_sigma: ${final_sigma}
  random_state: ${seed}
