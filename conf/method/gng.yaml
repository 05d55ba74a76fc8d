# @package _global_
max_age: 40  # a lower one finds more clusters
capacity: null  # the most neurons: 8 sqrt(samples), and at most a third of them

estimator:
  _target_: reseed.GNG
  max_age: ${max_age}
  max_neurons: ${capacity}
  random_state: ${seed}
