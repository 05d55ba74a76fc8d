# @package _global_
act: split

estimator:
  _target_: scripted.Scripted
  act: ${act}
  random_state: ${seed}
