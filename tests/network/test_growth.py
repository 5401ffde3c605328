"""Which networks a start can grow into."""

import pytest

from pdmcore import Architecture
from pdmcore.training.architecture import map_sizes
from pdmcore.training.growth import heirs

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
