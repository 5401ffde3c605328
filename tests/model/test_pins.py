"""Pins pull their neighbours, even where the shape model has no mode for that."""

import numpy as np
import pytest

import pdmcore
from support.programs import ROOT

STORED = ROOT / "tests" / "stored"
HAND = STORED / "hand.ppm"
START = np.loadtxt(STORED / "hand.txt")
# The second point lies on the thumb's side of the palm. The seventh is the middle finger's tip.
PINNED = 1
NEIGHBOUR = 2
FAR = [6, 8, 10]


@pytest.fixture(params=["cascade", "asm", "aam", "aam_appearance", "network_2"])
def stiff(request):
    """Each kind of fitter, with six modes for thirteen points."""
    return pdmcore.load(STORED / f"{request.param}.pdm")


def test_a_pin_pulls_its_neighbour_further_than_the_modes_can(stiff):
    pull = np.array([-4.0, 4.0])
    free = stiff.fit(HAND, start=START).points
    fit = stiff.fit(HAND, start=START, pinned={PINNED: free[PINNED] + pull})
    beyond_modes = fit.points - stiff.shape_model.instance(fit.parameters, fit.pose)
    left_at_pin = beyond_modes[PINNED]
    followed = beyond_modes @ left_at_pin / (left_at_pin @ left_at_pin)
    np.testing.assert_allclose(fit.points[PINNED], free[PINNED] + pull, atol=1e-4)
    assert np.linalg.norm(left_at_pin) > 1
    assert 0.1 < followed[NEIGHBOUR] < 1
    assert abs(followed[FAR]).max() < 0.02
    assert (fit.points - free)[NEIGHBOUR] @ pull > 0


def test_pins_on_every_point_give_that_very_shape(stiff):
    wanted = START + np.random.default_rng(0).normal(0, 3, START.shape)
    fit = stiff.fit(HAND, start=START, pinned=dict(enumerate(wanted)), history=True)
    np.testing.assert_allclose(fit.points, wanted, atol=1e-4)
    np.testing.assert_array_equal(fit.history[-1], fit.points)


def test_pins_leave_no_trace_in_the_next_fit(stiff):
    before = stiff.fit(HAND, start=START).points
    stiff.fit(HAND, start=START, pinned={PINNED: (0, 0)})
    np.testing.assert_array_equal(stiff.fit(HAND, start=START).points, before)
