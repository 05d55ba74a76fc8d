# @package _global_
epochs: 200
cut: null  # in mean edge lengths; a lower one finds more clusters; by default it follows the data
join: null

estimator:
  _target_: reseed.GeSOMChain
  epochs: ${epochs}
  cut: ${cut}
  join: ${join}
  random_state: ${seed}
