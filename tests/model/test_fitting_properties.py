"""Whatever the image, the box or the start, there is a sound fit or a pdmcore.Error."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pdmcore
from pdmcore.errors import InputError

MODELS = [
    pdmcore.load(path) for path in sorted((Path(__file__).parents[1] / "stored").glob("*.pdm"))
]
seeded = settings(derandomize=True, deadline=None, max_examples=250, database=None)
# One number in ten may be anything, so that most examples get as far as a fit.
is_wild = st.sampled_from([False] * 9 + [True])
numbers = is_wild.flatmap(lambda wild: st.floats() if wild else st.floats(-100, 400))
sides = is_wild.flatmap(lambda wild: st.floats() if wild else st.floats(2, 400))


@st.composite
def images(draw):
    shape = (
        draw(st.integers(1, 300)),
        draw(st.integers(1, 300)),
        *draw(st.sampled_from([(), (1,), (3,), (4,)])),
    )
    pixels = np.random.default_rng(draw(st.integers(0, 9))).integers(0, 256, shape, np.uint8)
    pixels = np.asarray(pixels, order=draw(st.sampled_from("CF")))
    steps = st.sampled_from([1, 1, -1, 2, -3])
    return pixels[:: draw(steps), :: draw(steps)]


@st.composite
def starts(draw, model):
    if draw(st.booleans()):
        left, top, width, height = draw(st.tuples(numbers, numbers, sides, sides))
        return {"box": (left, top, left + width, top + height)}
    with np.errstate(all="ignore"):
        points = model.shape_model.mean * draw(numbers) + (draw(numbers), draw(numbers))
    points[draw(st.integers(0, model.n_points - 1))] = draw(numbers)
    return {"start": points}


def is_ordinary(pinned, box=None, start=None):
    """Whether this is a box with an area, and all numbers are moderate. Such a fit must be made."""
    if box is None:
        return False
    corners = np.reshape(box, (2, 2))
    moderate = (abs(np.array([*corners, *pinned.values()])) < 1e4).all()
    return moderate and (corners[1] - corners[0] > 1).all()


@pytest.mark.filterwarnings("ignore:overflow encountered in cast")
def test_a_fit_is_sound_and_does_not_depend_on_the_strides():
    fitted = Counter()

    @seeded
    @given(
        st.sampled_from(MODELS),
        images(),
        st.dictionaries(st.integers(0, 5), st.tuples(numbers, numbers), max_size=1),
        st.data(),
    )
    def check(model, image, pinned, data):
        start = data.draw(starts(model))
        try:
            fit = model.fit(image, pinned=pinned, **start)
        except InputError:
            if is_ordinary(pinned, **start):
                raise
            return
        assert np.isfinite([*fit.points.ravel(), *fit.uncertainty, *fit.parameters]).all()
        assert 0 <= fit.confidence <= 1
        np.testing.assert_array_equal(
            fit.points, model.fit(image.copy(), pinned=pinned, **start).points
        )
        fitted.update(start.keys())

    check()
    assert min(fitted["box"], fitted["start"]) >= 40


@settings(seeded, max_examples=40)
@given(st.sampled_from(MODELS), st.lists(st.tuples(images(), st.floats(-1e9, 1e9)), max_size=4))
def test_noise_of_any_size_at_any_time_is_never_tracked(model, frames):
    tracker = pdmcore.Tracker(model, max_objects=2)
    for image, time in frames:
        assert tracker.update(image, time) == model.find(image) == []
