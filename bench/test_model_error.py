"""The model-error study on MUCT's faces: 30 splits, 6 sizes, every number of modes."""

import resource

import numpy as np
import pytest

import pdmcore
from bench.paper_thimm import load_muct


@pytest.mark.parametrize("copies", [1, 10])
def test_study_of_muct(benchmark, copies):
    data = load_muct()
    shapes = np.tile(data.shapes, (copies, 1, 1))
    if copies > 1:
        shapes += np.random.default_rng(0).normal(scale=0.1, size=shapes.shape)
    options = {"groups": data.groups * copies}
    pdmcore.estimate_model_error(data.shapes[:50], splits=2)  # compiles the kernel
    study = benchmark.pedantic(pdmcore.estimate_model_error, (shapes,), options, rounds=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10  # Linux counts kilobytes
    benchmark.extra_info["peak_megabytes"] = peak
    print(f"\n{len(shapes)} shapes: the process has peaked at {peak} MB")
    assert study.split_errors.shape == (30, 2, 6, 133)
    assert 60 <= study.modes_for(max_error=3) <= 75
