"""The Hydra application: from a command line to jobs, and from each job to a stored run."""
