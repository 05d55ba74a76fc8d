_target_: hydra_plugins.reseed_sweeper.ReseedSweeper
params: {}  # keys to sweep, written as on the command line
