# @package _global_
estimator:
  _target_: scripted.Scripted
  random_state: 0
