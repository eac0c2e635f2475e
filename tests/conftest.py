import gc
import os

# The workers already fill the cores, and idle BLAS threads would spin against them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Every test's imports stay in the worker, and each collection would visit them all again.
gc.set_threshold(100_000)
