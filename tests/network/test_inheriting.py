"""How a start's layers become those of a new network."""

import numpy as np
import pytest

from pdmcore import Architecture
from pdmcore.model.parts.network import Convolution
from pdmcore.training.architecture import map_sizes
from pdmcore.training.inheriting import heirs, turning

SMALL = Architecture(widths=(16, 24), blocks=(0, 1)).trunk()


def test_a_network_of_the_same_size_keeps_its_names():
    assert heirs(SMALL, SMALL) == {one.output: one.output for one in SMALL}


def test_new_blocks_follow_the_old_ones_of_their_level():
    large = Architecture(widths=(24, 24), blocks=(0, 3)).trunk()
    names = heirs(SMALL, large)
    assert [one.output for one in large if one.output not in names.values()] == [
        one.output for one in large[6:12]
    ]
    assert all(map_sizes(SMALL)[own][0] == map_sizes(large)[heir][0] for own, heir in names.items())


@pytest.mark.parametrize(
    ("widths", "blocks"),
    [
        ((8, 32), (0, 1)),  # fewer channels at one level
        ((16, 24), (0, 0)),  # fewer blocks
        ((16, 24), (1, 1)),  # a block in place of a plain layer
        ((16, 24, 32), (0, 1, 1)),  # another level
        ((16,), (0,)),
    ],
)
def test_nothing_else_can_change(widths, blocks):
    assert heirs(SMALL, Architecture(widths=widths, blocks=blocks).trunk()) is None


@pytest.mark.parametrize("degrees", [10, 80, 200, 285])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_filter_that_reads_each_point_does_so_still_in_the_new_mean_shape(degrees, mirrored):
    old_mean = np.array([2 + 1j, -1j, -2 + 2j, -2j])
    weights = np.zeros((4, 5, 5, 1), np.int8)
    weights[range(4), old_mean.imag.astype(int) + 2, old_mean.real.astype(int) + 2] = 1
    unused = dict.fromkeys(["input", "output", "is_head", "window", "stride", "scales", "offsets"])
    new_mean = (old_mean.conj() if mirrored else old_mean) * np.exp(1j * np.radians(degrees))
    turned = turning(old_mean, new_mean)(Convolution(weights=weights, **unused))
    _, rows, columns, _ = np.nonzero(turned.weights)
    assert abs(columns - 2 + 1j * (rows - 2) - new_mean).max() < 1
