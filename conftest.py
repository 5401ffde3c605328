"""Gives the tests and the benchmarks their shared fixtures."""

import os

# Parallel workers already fill the cores, and BLAS's own threads would only spin beside them.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

pytest_plugins = ["support.fixtures", "support.browser"]
