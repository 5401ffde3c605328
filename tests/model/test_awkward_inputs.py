"""Images and labels as users bring them, through training and fitting."""

import numpy as np
import pytest
from PIL import Image

import pdmcore
from pdmcore import Dataset, ShapeModel
from tests.images.test_images import DEPTHS


def distance(a, b):
    return np.linalg.norm(a - b, axis=-1).max()


def read_only(image):
    image = image.copy()
    image.flags.writeable = False
    return image


LAYOUTS = {
    "BGRA": lambda a: np.dstack([a, a[..., 0]]),
    "three of four channels": lambda a: np.dstack([a, a[..., 0]])[..., :3],
    "channels reversed": lambda a: a[..., ::-1].copy()[..., ::-1],
    "every other pixel": lambda a: a.repeat(2, 0).repeat(2, 1)[::2, ::2],
    "rows reversed": lambda a: a[::-1].copy()[::-1],
    "Fortran order": np.asfortranarray,
    "read-only": read_only,
    "PIL": lambda a: Image.fromarray(a[..., ::-1]),
}


@pytest.fixture(scope="module")
def fit(cascade, rendered_hand):
    return lambda image: cascade.fit(image, box=rendered_hand.box)


@pytest.mark.parametrize("depth", DEPTHS)
def test_one_picture_gives_the_same_fit_at_every_depth(fit, rendered_hand, depth):
    image = rendered_hand.image
    assert distance(fit(DEPTHS[depth](image)).points, fit(image).points) < 0.5


def test_a_narrow_window_of_sixteen_bits_fits_as_well(fit, rendered_hand):
    window = fit(rendered_hand.image.astype(np.uint16) + 30000)
    assert window.status == "ok"
    assert np.linalg.norm(window.points - fit(rendered_hand.image).points, axis=1).mean() < 0.5


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_layout_in_memory_does_not_change_the_fit(fit, rendered_hand, layout):
    image = rendered_hand.image
    assert distance(fit(LAYOUTS[layout](image)).points, fit(image).points) == 0


def test_one_channel_and_a_turned_file_fit_as_their_pixels_do(fit, rendered_hand, tmp_path):
    image = rendered_hand.image
    assert distance(fit(image[..., 1:2]).points, fit(image[..., 1].copy()).points) == 0
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(image[..., ::-1])).save(tmp_path / "a.png", exif=exif)
    assert distance(fit(tmp_path / "a.png").points, fit(image).points) == 0


@pytest.mark.parametrize(
    "image",
    [
        np.zeros((360, 480), np.uint8),
        np.random.default_rng(0).random((360, 480, 3)),
        np.ones((1, 1), np.uint8),
        np.full((360, 480), np.nan),
    ],
    ids=["blank", "noise", "one pixel", "NaN"],
)
def test_an_image_of_nothing_gives_a_lost_fit_with_finite_points(fit, image):
    assert fit(image).status == "lost"
    assert np.isfinite(fit(image).points).all()


@pytest.mark.parametrize("box", [(-900, -900, -700, -700), (-150, 100, 20, 300)])
def test_a_box_off_the_image_gives_a_lost_fit(cascade, rendered_hand, box):
    assert cascade.fit(rendered_hand.image, box=box).status == "lost"


@pytest.mark.parametrize("box", [(9, 9, 9, 9), (200, 200, 100, 100)])
def test_a_box_with_no_area_is_refused(cascade, rendered_hand, box):
    with pytest.raises(pdmcore.Error, match="the box is empty or inverted"):
        cascade.fit(rendered_hand.image, box=box)


def test_a_set_of_grey_colour_and_deep_images_trains_and_fits(trained, margin):
    hands = pdmcore.synthetic.hands(6, size=(200, 150))
    kinds = [lambda a: a, lambda a: a[..., 1], DEPTHS["12 bits in 16"], DEPTHS["float 0..1"]]
    images = [kinds[at % 4](hands.image(at)) for at in range(6)]
    data = Dataset(images, hands.shapes, contours=hands.contours)
    model = trained(
        "mixed", pdmcore.ASM.train, data, descriptor="profile", levels=2, detector=False
    )
    fits = model.fit_many(images, starts=data.shapes + 3)
    errors = np.linalg.norm([fit.points for fit in fits] - data.shapes, axis=2).mean(axis=1)
    margin("mixed depths: worst error", errors.max(), below=1)  # The starts are 4.2 pixels off.


@pytest.mark.filterwarnings("error::UserWarning")
def test_training_points_out_a_slip_before_it_starts(hands):
    data = hands.subset(range(20))
    data.names[5], data.shapes[5, [6, 11]] = "slipped", data.shapes[5, [11, 6]]
    with pytest.raises(UserWarning, match="slipped: points 6 and 11 look swapped"):
        pdmcore.Cascade.train(data)


RANDOM = np.random.default_rng(0).normal(size=(6, 5, 2))
DEGENERATE = {
    "one": RANDOM[:1],
    "two": RANDOM[:2],
    "three": RANDOM[:3],
    "identical": RANDOM[[0] * 4],
    "collinear": RANDOM[..., :1] * (1, 2),
    "tiny": RANDOM * 1e-6,
    "huge": RANDOM * 1e6,
}


@pytest.mark.parametrize("name", DEGENERATE)
def test_a_degenerate_set_has_fewer_finite_modes_than_shapes(name):
    model = ShapeModel.train(Dataset(None, DEGENERATE[name]))
    assert len(model.modes) < len(DEGENERATE[name])
    assert all(np.isfinite(part).all() for part in (model.mean, model.modes, model.variances))


def test_a_collapsed_shape_and_too_many_modes_are_explained():
    data = Dataset(None, RANDOM, names=["a", "b", "dot", "d", "e", "f"])
    with pytest.raises(pdmcore.Error, match=r"\b2\b"):
        ShapeModel.train(data.subset(range(3)), n_modes=9)
    data.shapes[2] = 7
    with pytest.raises(pdmcore.Error, match="dot"):
        ShapeModel.train(data)
