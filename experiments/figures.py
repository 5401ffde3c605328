"""Writes the manual's page of figures, from the results of the benchmarks and the experiments."""

import json
from collections import defaultdict
from importlib import import_module
from pathlib import Path

from experiments import NAMES
from experiments.tables import Table

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "reference" / "figures.md"
OPENING = """# Measured figures

`make figures` writes this page from `bench/results.json` and `experiments/results.json`.
[Another page](../explanations/measurements.md) gives the method, and the data with its credits.
"""
# A 99th percentile needs at least this many calls.
LEAST_FOR_P99 = 100
# These are for those who work on the kernels, and stay in the JSON.
KERNELS = ("test_kernel", "test_pixels_from_main_memory")


def duration(seconds):
    """To three digits."""
    rounded = float(f"{seconds:.3g}")
    unit, size = ("s", 1) if rounded >= 1 else ("ms", 1e-3) if rounded >= 1e-3 else ("µs", 1e-6)
    return f"{rounded / size:g} {unit}"


def speed(results):
    yield f"## Speed\n\n`make bench`, on {results['machine_info']}.\n"
    tables = defaultdict(list)
    for one in results["benchmarks"]:
        if one["name"].startswith(KERNELS):
            continue
        stats, extra = one["stats"], one["extra_info"]
        p99 = duration(extra["p99"]) if extra.get("calls", stats["rounds"]) >= LEAST_FOR_P99 else ""
        case = one["param"].replace("-", ", ")
        tables[one["group"]].append([case, duration(stats["median"]), p99, extra.get("answer", "")])
    for title, rows in tables.items():
        columns = zip(["case", "p50", "p99", "answer"], *rows, strict=True)
        header, *cells = zip(*(column for column in columns if any(column[1:])), strict=True)
        yield str(Table(f"### {title}", header, cells))


def accuracy(results):
    for name in filter(results.__contains__, NAMES):
        title, method = import_module(f"experiments.{name}").__doc__.split("\n", 1)
        yield f"## {title}\n{method}"
        yield f"`python -m experiments {name}`, on {results[name]['machine']}.\n"
        yield from (str(Table(**table)) for table in results[name]["tables"])


def page():
    speeds, errors = (
        json.loads((ROOT / folder / "results.json").read_bytes())
        for folder in ("bench", "experiments")
    )
    return "\n".join([OPENING, *speed(speeds), *accuracy(errors)])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
