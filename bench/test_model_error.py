"""The study of a shape model's size."""

import numpy as np
import pytest

import pdmcore
from bench.material import IS_REAL
from bench.measuring import note, time_once
from support.trials import load_muct


def faces():
    data = load_muct()
    return data.shapes, data.groups


def hands():
    return pdmcore.synthetic.hands(40).shapes, None


@pytest.mark.parametrize("shapes", [hands, faces][: 1 + IS_REAL])
def test_study(benchmark, shapes):
    """`estimate_model_error`: 30 splits, 6 sizes, and every number of modes"""
    points, groups = shapes()
    pdmcore.estimate_model_error(points[:30], splits=2)  # This compiles the kernel.
    study = time_once(benchmark, pdmcore.estimate_model_error, points, groups=groups, rounds=2)
    modes = study.modes_for(max_error=3)
    note(benchmark, f"{modes} modes, for 3 px on {len(points):,} shapes")
    assert study.max_error[-1, modes] <= 3 < study.max_error[-1, modes - 1]
    assert (np.diff(study.max_error[:, modes]) < 0).mean() > 0.5
