"""Real services on loopback, for the tests and for trying a cluster's set-up on one machine.

    python -m tests.services [tracking] [slurm] -- COMMAND

runs the command with the services up, and stops them when it ends.
"""
