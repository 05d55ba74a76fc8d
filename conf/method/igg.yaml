# @package _global_
epochs: 150
cut: 2.0  # in mean edge lengths; a lower one finds more clusters
join: 1.0

estimator:
  _target_: reseed.IGG
  epochs: ${epochs}
  cut: ${cut}
  join: ${join}
  random_state: ${seed}
