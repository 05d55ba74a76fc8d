# @package _global_
epochs: 200
cut: 3.4  # in mean edge lengths; a lower one finds more clusters
join: 3.8

estimator:
  _target_: reseed.GeSOMTree
  epochs: ${epochs}
  cut: ${cut}
  join: ${join}
  random_state: ${seed}
