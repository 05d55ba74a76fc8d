"""`python run.py ...` is `reseed run ...`."""

import sys

from reseed.cli import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
