import numpy as np
import pytest

import pdmcore
from pdmcore import autolabel, synthetic
from support.autolabel_errors import overlap, skin_overlaps


def scene_and_mask(seed, **options):
    black = np.zeros((360, 480, 3), np.uint8)
    alone = synthetic.hand(seed, sleeve=False, noise=0, background=black, **options)
    return synthetic.hand(seed, sleeve=False, **options).image, alone.image[..., 2] > 16


@pytest.mark.parametrize("tone", [0, 0.25, 0.5, 0.75, 1])
def test_the_built_in_model_finds_skin_of_every_tone(tone):
    for seed in range(3):
        image, truth = scene_and_mask(seed, tone=tone)
        assert overlap(autolabel.skin_mask(image), truth) > 0.9


def test_the_mask_overlaps_real_skin(real_data):
    assert skin_overlaps().mean() >= 0.88


def test_a_photo_without_skin_has_an_empty_mask():
    assert not autolabel.skin_mask(synthetic.background(1)).any()


def test_the_probability_is_one_at_the_papers_mean():
    probability = autolabel.HAND_SKIN.probability(np.full((2, 3, 3), (130, 149, 194), np.uint8))
    assert probability.shape == (2, 3)
    assert probability.min() > 0.99


@pytest.mark.parametrize("space", ["ycbcr", "ratios"])
def test_a_trained_model_finds_a_blue_glove(space):
    plain = np.full((360, 480, 3), 150, np.uint8)
    _, mask = scene_and_mask(0, tone=0.6)
    sample, other = (
        synthetic.hand(seed, tone=0.6, sleeve=False, background=plain) for seed in (0, 1)
    )
    glove = autolabel.SkinModel.train([sample.image[..., ::-1]], [mask], space=space)
    tip = autolabel.hand(other.image[..., ::-1], skin=glove).keypoints["middle_tip"]
    assert np.linalg.norm(tip - other.points[27]) < 2
    with pytest.raises(pdmcore.LabelError, match="skin"):
        autolabel.hand(other.image[..., ::-1])


@pytest.mark.parametrize(
    ("masks", "message"),
    [([], "0 masks"), ([np.zeros((4, 4), np.uint8)], "empty"), ([np.ones((2, 2), bool)], "size")],
)
def test_masks_that_cannot_be_used_are_named(masks, message):
    with pytest.raises(pdmcore.Error, match=message):
        autolabel.SkinModel.train([np.full((4, 4, 3), (90, 120, 180), np.uint8)], masks)
