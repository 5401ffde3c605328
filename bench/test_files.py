"""Loading models, and reading, writing and checking labels."""

import numpy as np
import pytest

import pdmcore
from bench.material import KINDS
from bench.measuring import time_once
from pdmcore.images import write_image
from pdmcore.label_checks import check_labels

FILES = {"csv": "labels.csv", "coco": "labels.json", "tps": "labels.tps", "dlib": "labels.xml"}
COUNTS = (50, 5000)


@pytest.fixture(scope="module", params=COUNTS, ids="{} samples".format)
def many(request, hands, tmp_path_factory):
    """Rendered hands' shapes, each a little disturbed, on links to one picture."""
    folder = tmp_path_factory.mktemp("many")
    paths = [folder / f"{number}.png" for number in range(request.param)]
    write_image(paths[0], hands.image(0))
    for path in paths[1:]:
        path.hardlink_to(paths[0])
    shapes = np.resize(hands.shapes, (len(paths), *hands.shapes.shape[1:]))
    return pdmcore.Dataset(paths, np.random.default_rng(0).normal(shapes, 0.3).round())


@pytest.mark.parametrize("kind", KINDS, ids="ready:{}".format)
def test_load(benchmark, kind):
    """Loading a model"""
    assert benchmark(pdmcore.load, f"ready:{kind}").n_points == {"face": 68, "hand": 21}[kind]


@pytest.mark.parametrize("format", FILES)
def test_read(benchmark, many, format):
    """Reading labels of 56 points"""
    path = many.image_paths[0].with_name(FILES[format])
    many.save(path)
    data = time_once(benchmark, pdmcore.Dataset.load, path, rounds=3)
    np.testing.assert_allclose(data.shapes, many.shapes)


@pytest.mark.parametrize("format", FILES)
def test_write(benchmark, many, format):
    """Writing labels of 56 points"""
    path = many.image_paths[0].with_name(f"written-{FILES[format]}")
    time_once(benchmark, many.save, path, force=True, rounds=3)
    np.testing.assert_allclose(pdmcore.Dataset.load(path).shapes, many.shapes)


def test_check(benchmark, many):
    """Checking the shapes of labels"""
    shapes = many.shapes.copy()
    shapes[7] = np.roll(shapes[7], 9, axis=0)
    findings = time_once(benchmark, check_labels, pdmcore.Dataset(None, shapes), rounds=3)
    assert [finding.index for finding in findings] == [7]
