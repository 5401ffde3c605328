"""The range of a deep picture is the picture's own, whatever else is in the frame."""

import cv2
import numpy as np
import pytest

import pdmcore
from pdmcore.images import as_pixels, read_image
from pdmcore.images.levels import SteadyRange

KINDS = {
    "10 bits": (lambda grey: (grey * 4).astype("u2"), 65535),
    "14 bits": (lambda grey: (grey * 64).astype("u2"), 65535),
    "narrow, above": (lambda grey: (30000 + 2 * grey).astype("u2"), 65535),
    "narrow, below": (lambda grey: (30000 + 2 * grey).astype("u2"), 0),
    "CT": (lambda grey: (5 * grey - 1000).astype("i2"), -3024),
    "float, above": (lambda grey: grey / 255, 200),
    "float, below": (lambda grey: grey / 255, -9999),
    "float, lowest": (lambda grey: (grey / 255).astype("f4"), np.finfo("f4").min),
    "double, lowest": (lambda grey: grey / 255, np.finfo("f8").min),
}


@pytest.fixture(scope="module")
def grey():
    return pdmcore.synthetic.hand(100, size=(320, 240)).image.mean(axis=2)


def gap(a, b):
    return np.abs(a.astype(int) - b).max()


@pytest.mark.parametrize("kind", KINDS)
def test_a_patch_or_wide_padding_leaves_the_picture_as_it_was(grey, kind):
    deepen, value = KINDS[kind]
    clean = deepen(grey)
    patched = clean.copy()
    patched[8:20, 8:20] = value
    assert gap(as_pixels(patched)[20:], as_pixels(clean)[20:]) <= 2
    padded = np.pad(clean, 160, constant_values=value)
    assert gap(as_pixels(padded)[160:-160, 160:-160], as_pixels(clean)) <= 12


def test_padding_and_two_patches_at_once(grey):
    clean = (grey * 4).astype("i2")
    marked = clean.copy()
    marked[:30], marked[30:45, :20], marked[30:45, 40:60] = -32768, 32767, 9000
    assert gap(as_pixels(marked)[45:], as_pixels(clean)[45:]) <= 1


def test_glare_with_soft_edges_leaves_the_picture_its_contrast(grey):
    y, x = np.indices(grey.shape)
    glare = 60000 * np.exp(-((x - 25) ** 2 + (y - 25) ** 2) / 72)
    pixels = as_pixels((grey * 4 + glare).astype("u2"))
    assert pixels[60:].std() > 0.7 * grey[60:].std()


@pytest.mark.parametrize(("field", "slope", "level"), [(100, 0, 3000), (50000, 5, 10000)])
def test_a_small_object_on_an_even_field_keeps_its_detail(grey, field, slope, level):
    noise = np.random.default_rng(0).normal(0, 5, grey.shape)
    image = field + slope * np.arange(320) + noise
    detail = grey[::8, ::8]
    image[100:130, 100:140] = level * (0.5 + detail / 255)
    seen = as_pixels(image.astype("u2"))[100:130, 100:140]
    assert np.corrcoef(seen.ravel(), detail.ravel())[0, 1] > 0.98


def test_a_mask_stays_black_and_white():
    mask = np.zeros((200, 200), "u2")
    mask[50:70, 50:70] = 700
    assert np.ptp(as_pixels(mask)) > 170


def test_a_video_keeps_the_range_of_its_first_picture(grey):
    steady = SteadyRange()
    blank = np.random.default_rng(0).integers(95, 105, grey.shape).astype("u2")
    first = (30000 + 2 * grey).astype("u2")
    later = first.copy()
    later[:60] += 300
    flash = np.full_like(first, 65535)
    shown = [as_pixels(one, steady=steady) for one in (blank, first, flash, later)]
    assert gap(shown[1], as_pixels(first)) == 0
    assert gap(shown[3][60:], shown[1][60:]) == 0
    assert gap(as_pixels(later)[60:], shown[1][60:]) > 30


def test_a_video_widens_its_range_rather_than_go_white(grey):
    steady = SteadyRange()
    as_pixels((grey * 4).astype("u2"), steady=steady)
    assert gap(as_pixels((grey * 257).astype("u2"), steady=steady), grey) <= 1


def glowing(grey, level):
    texture = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(400, 400)), (0, 0), 5)
    picture = 300 + 50 * texture / texture.std()
    picture[100:130, 100:140] += level * (1 + grey[::8, ::8] / 128)
    return picture.astype("u2")


@pytest.mark.parametrize("level", [500, 2000, 20000])
def test_a_small_bright_object_on_a_texture_keeps_its_detail_and_so_does_the_texture(grey, level):
    picture, steady = glowing(grey, level), SteadyRange([glowing(grey, 0)])
    for pixels in (as_pixels(picture), as_pixels(picture, steady=steady)):
        for part in (np.s_[100:130, 100:140], np.s_[200:]):
            assert np.corrcoef(pixels[part].ravel(), picture[part].ravel())[0, 1] > 0.98


def test_levels_can_be_given(tmp_path):
    deep = np.array([[100, 200], [355, 9000]], "u2")
    cv2.imwrite(str(tmp_path / "a.png"), deep)
    data = pdmcore.Dataset([tmp_path / "a.png"], np.zeros((1, 3, 2)), levels=(100, 355))
    from_file = read_image(tmp_path / "a.png", levels=np.array([100, 355]))
    for pixels in (as_pixels(deep, levels=(100, 355)), data.subset([0]).image(0), from_file):
        assert pixels.tolist() == [[0, 100], [255, 255]]
    with pytest.raises(pdmcore.Error, match="black and then white"):
        read_image(tmp_path / "a.png", levels=(5, 5))
