"""Names each table of results, and keeps the JSON small."""

import numpy as np
import pytest

from support.machine import description


@pytest.fixture(autouse=True)
def _titled(request, benchmark):
    """The cases of one test make a table, under the first line of its docstring."""
    benchmark.group = request.function.__doc__.splitlines()[0]


def pytest_benchmark_update_json(output_json):
    """Puts the 99th percentile in place of the time of every call."""
    output_json["machine_info"] = description()
    for one in output_json["benchmarks"]:
        one["extra_info"].setdefault("p99", float(np.quantile(one["stats"].pop("data"), 0.99)))
        del one["options"], one["params"]
