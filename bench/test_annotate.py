"""What someone who labels has to wait for."""

from unittest import mock

import numpy as np
import pytest

import pdmcore
from bench.measuring import time_each
from pdmcore.annotate.learning import Learning
from pdmcore.images import write_image
from support.annotating_api import serving, shape_json

ACCEPTED = 20
SHRINKING = 8


@pytest.mark.parametrize("count", [50, 5000], ids="{} labels".format)
def test_accept(benchmark, hands, count, tmp_path):
    """Opening and accepting a picture in `annotate`"""
    paths = [tmp_path / f"{number}.png" for number in range(count)]
    write_image(paths[0], hands.image(0)[::SHRINKING, ::SHRINKING])
    for path in paths[1:]:
        path.hardlink_to(paths[0])
    shapes = np.resize(hands.shapes / SHRINKING, (count, *hands.shapes.shape[1:])).round(2)
    pdmcore.Dataset(paths, shapes).save(tmp_path / "given.csv")
    # Drafts are learned in the background, and no one waits for them.
    with (
        mock.patch.object(Learning, "warm_up"),
        serving(tmp_path / "given.csv", output=tmp_path / "labels") as tab,
    ):
        calls = [(number, shape_json(shapes[number] + 1)) for number in range(ACCEPTED)]
        time_each(benchmark, tab.accept, calls, passes=1)
    saved = pdmcore.Dataset.load(tmp_path / "labels" / "labels.json")
    accepted = saved.shapes[[saved.names.index(str(number)) for number in range(ACCEPTED)]]
    np.testing.assert_allclose(accepted, shapes[:ACCEPTED] + 1, atol=0.01)
