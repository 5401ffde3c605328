"""The systems that the benchmarks compare, trained once and then kept outside the repository.

A system has `train` and `load`; `arguments(image, box)`, which is not timed; `call`, which is; and
`points(result)`.
"""

import hashlib
import json
import time
import warnings
from pathlib import Path

import numpy as np

import pdmcore
from pdmcore import training
from support.trials import CACHE


class Pdmcore:
    suffix = ".pdm"

    def __init__(self, fitter, **options):
        self.fitter, self.options = fitter, options
        self.name = " ".join([fitter.__name__, *options.values()])
        # A change to the training code makes the cached models stale.
        source = b"".join(
            path.read_bytes() for path in sorted(Path(training.__file__).parent.rglob("*.py"))
        )
        self.key = f"{self.name.replace(' ', '-')}-{hashlib.sha256(source).hexdigest()[:8]}"

    def train(self, data, path):
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            self.fitter.train(data, **self.options).save(path)

    def load(self, path):
        self.model = pdmcore.load(path)
        self.call = self.model.fit

    def arguments(self, image, box):
        return image, tuple(map(float, box))

    def points(self, result):
        return result.points


def ready(system, trials, fold=0):
    """Loads the system as trained on a fold, and notes its `train_seconds` (of CPU) and `size`."""
    path = CACHE / f"{system.key}-{trials.name}-{fold}{system.suffix}"
    record = path.with_suffix(".json")
    if not record.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        begun = time.process_time()
        system.train(trials.folds[fold].train, path)
        record.write_text(json.dumps({"train_cpu_seconds": time.process_time() - begun}))
    system.load(path)
    system.train_seconds, system.size = (
        json.loads(record.read_text())["train_cpu_seconds"],
        path.stat().st_size,
    )
    return system


def default_model(trials):
    """The default Cascade of a set's first fold."""
    return ready(Pdmcore(pdmcore.Cascade), trials).model


def timed(system, arguments):
    """One call's result and seconds."""
    begun = time.perf_counter()
    result = system.call(*arguments)
    seconds = time.perf_counter() - begun
    return result, getattr(system, "own_seconds", seconds)


def median_seconds(work, items):
    """The median time of `work(item)` over the items."""
    seconds = []
    for item in items:
        begun = time.perf_counter()
        work(item)
        seconds.append(time.perf_counter() - begun)
    return float(np.median(seconds))


def print_table(header, rows):
    """Prints a Markdown table."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
