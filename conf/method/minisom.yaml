# @package _global_
defaults:
  - som

estimator:
  _target_: reseed.MiniSom
