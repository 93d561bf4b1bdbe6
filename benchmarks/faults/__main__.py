"""`python -m benchmarks.faults WORDS` runs the trials whose names have those words."""

import sys

from benchmarks.faults import main

main(" ".join(sys.argv[1:]))
