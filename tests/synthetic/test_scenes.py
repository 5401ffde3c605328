import numpy as np
import pytest
from scipy.ndimage import map_coordinates

import pdmcore
from pdmcore import synthetic

BLUE = np.full((360, 480, 3), (255, 0, 0), np.uint8)


def test_a_seed_always_gives_the_same_picture_and_another_seed_does_not():
    assert np.array_equal(synthetic.hand(3).image, synthetic.hand(3).image)
    assert not np.array_equal(synthetic.hand(3).points, synthetic.hand(4).points)


@pytest.mark.parametrize("left", [False, True])
def test_landmarks_lie_on_the_painted_outline(left):
    # Red is zero on the background, so its being non-zero marks the hand.
    scene = synthetic.hand(1, background=BLUE, noise=0, tone=1, spread=1, left=left)
    outward = np.gradient(scene.points, axis=0)[:, ::-1] * (1, -1) * (-1 if left else 1)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    inside, on, outside = (
        map_coordinates(scene.image[..., 2] / 1, (scene.points + step * outward).T[::-1], order=1)
        for step in (-1.2, 0, 1.2)
    )
    assert scene.points.shape == (synthetic.N_POINTS, 2)
    assert np.median(outside) < 2
    assert 0.4 < np.median(on / inside) < 0.65


def test_default_hands_stay_inside_the_picture():
    for seed in range(30):
        left, top, right, bottom = synthetic.hand(seed, size=(160, 120)).box
        assert 0 < left < right < 159
        assert 0 < top < bottom < 119


def test_options_move_the_same_hand():
    plain = synthetic.hand(2, rotation=0, scale=0.6, position=(200, 180)).points - (200, 180)
    moved = synthetic.hand(2, rotation=90, scale=0.3, position=(100, 90), left=True).points
    assert np.allclose(moved - (100, 90), -plain[:, ::-1] / 2)


def test_a_clip_moves_a_little_each_frame():
    points = np.array([scene.points for scene in synthetic.clip(20, size=(240, 180))])
    steps = np.linalg.norm(np.diff(points, axis=0), axis=2).mean(axis=1)
    assert 0.1 < steps.min() < steps.max() < 8


def test_a_set_holds_its_images_and_one_open_contour():
    data = synthetic.hands(3, size=(160, 120))
    assert data.shapes.shape == (3, 56, 2)
    assert data.image(2).shape == synthetic.background(size=(160, 120)).shape == (120, 160, 3)
    assert list(data.contours) == [pdmcore.Contour(range(56), closed=False)]


@pytest.mark.parametrize("options", [{"tone": 2}, {"scale": 0}, {"size": (4, 4)}])
def test_impossible_options_are_named(options):
    with pytest.raises(pdmcore.Error, match=r"tone|scale|16 pixels"):
        synthetic.hand(**options)
