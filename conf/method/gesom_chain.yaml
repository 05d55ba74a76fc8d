# @package _global_
epochs: 200
cut: 4.5  # in mean edge lengths; a lower one finds more clusters
join: 5.0

estimator:
  _target_: reseed.GeSOMChain
  epochs: ${epochs}
  cut: ${cut}
  join: ${join}
  random_state: ${seed}
