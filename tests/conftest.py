import os

# The workers already fill the cores, and idle BLAS threads would spin against them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import verify.untimed  # noqa: F401  # after that, as it loads NumPy
