# `hydra/launcher=slurm`. Any key can be overruled, as in hydra.launcher.partition=short.
defaults:
  - submitit_slurm

name: reseed
array_parallelism: 8  # the runs are dealt out among this many Slurm jobs
cpus_per_task: 4
mem_gb: 16
timeout_min: 120
setup:  # or the libraries would start a thread for each core of the node
  - export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK OPENBLAS_NUM_THREADS=$SLURM_CPUS_PER_TASK
  - export NUMBA_NUM_THREADS=$SLURM_CPUS_PER_TASK
