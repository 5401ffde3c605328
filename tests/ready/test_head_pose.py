from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pdmcore import ready
from pdmcore.errors import InputError

SHAPES = np.load(Path(ready.__file__).with_name("head.npy")).astype(float)
MEAN, MODES = SHAPES[0], SHAPES[1:]
NOSE_TIP, LEFT_EAR, RIGHT_EAR, CHIN = 30, 0, 16, 8


def seen(shape, yaw=0, pitch=0, roll=0):
    turn = Rotation.from_euler("ZYX", [roll, -yaw, -pitch], degrees=True)
    return 9 * turn.apply(shape)[:, :2] + (320, 240)


def test_the_angles_of_random_noisy_heads_are_recovered():
    rng = np.random.default_rng(0)
    errors = []
    for angles in rng.uniform(-1, 1, (60, 3)) * (45, 30, 170):
        shape = MEAN + np.tensordot(rng.standard_normal(len(MODES)), MODES, 1)
        points = seen(shape, *angles) + rng.normal(0, 1, (68, 2))
        errors.append(ready.head_pose(points) - angles)
    assert np.abs(errors).mean(axis=0).max() < 3
    assert np.abs(errors).max() < 12


def test_the_signs_are_as_documented():
    front = seen(MEAN)
    turned, raised, leaning = seen(MEAN, yaw=20), seen(MEAN, pitch=20), seen(MEAN, roll=20)
    assert turned[NOSE_TIP, 0] > front[NOSE_TIP, 0] + 5  # to the picture's right
    assert raised[NOSE_TIP, 1] < front[NOSE_TIP, 1] - 5  # up
    assert leaning[RIGHT_EAR, 1] > leaning[LEFT_EAR, 1] + 5  # clockwise
    assert ready.head_pose(turned).yaw == pytest.approx(20, abs=0.5)
    assert ready.head_pose(raised).pitch == pytest.approx(20, abs=0.5)
    assert ready.head_pose(leaning).roll == pytest.approx(20, abs=0.5)


def test_size_and_place_do_not_matter():
    points = seen(MEAN + MODES[0], 30, -10, 5)
    assert ready.head_pose(points / 500 - 7) == pytest.approx(ready.head_pose(points), abs=1e-3)


def test_a_jaw_that_slides_to_the_cheeks_outline_barely_turns_the_head():
    points = seen(MEAN, yaw=45)
    far_side = slice(CHIN + 2, RIGHT_EAR + 1)
    points[far_side, 0] = points[[26, 45, 54], 0].max() + 5
    assert ready.head_pose(points) == pytest.approx((45, 0, 0), abs=3)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (np.ones((21, 2)), r"68 iBUG points as \(68, 2\), not \(21, 2\)"),
        (np.full((68, 2), np.nan), "NaN"),
        (np.zeros((68, 2)), "not a face"),
        (np.outer(np.arange(68), (1, 2)), "on a line"),
        (object(), "such as fit.points"),
    ],
)
def test_what_is_not_a_face_is_refused(points, message):
    with pytest.raises(InputError, match=message):
        ready.head_pose(points)
