"""What a training holds out, and what it then says of itself."""

import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore.shape.scenes import scene_folds
from pdmcore.training.splits import LIKE_THESE, NEW_SUBJECT, plan_splits

SMALL = (96, 72)


def hands(count, groups=None):
    data = synthetic.hands(count, size=SMALL)
    return pdmcore.Dataset(map(data.image, range(count)), data.shapes[:, ::5], groups=groups)


def splits_of(data, has_network=False):
    splits = plan_splits(data, scene_folds(data, folds=4), has_network=has_network)
    return {split.question: split for split in splits}


def test_separate_photos_answer_only_for_pictures_like_them():
    assert list(splits_of(hands(12))) == [LIKE_THESE]


def test_two_uneven_groups_are_held_out_whole_but_trained_in_even_folds():
    splits = splits_of(hands(14, ["many"] * 12 + ["few"] * 2))
    assert list(splits) == [LIKE_THESE, NEW_SUBJECT]
    assert np.bincount(splits[LIKE_THESE].of_sample).max() <= 5
    whole = splits[NEW_SUBJECT].of_sample
    assert len(set(whole[:12])) == len(set(whole[12:])) == 1
    assert whole[0] != whole[-1]


@pytest.mark.parametrize(("n_groups", "first"), [(4, LIKE_THESE), (8, NEW_SUBJECT)])
def test_linear_steps_learn_on_whole_subjects_only_if_there_are_many(n_groups, first):
    splits = splits_of(hands(32, np.arange(32) % n_groups))
    assert len(splits) == 2
    assert next(iter(splits)) == first


def test_a_network_is_tested_on_a_named_subject_and_on_pictures_of_the_others():
    groups = np.repeat(["ant", "bee", "fly", "moth"], 8)
    splits = splits_of(hands(32, groups), has_network=True)
    new, alike = splits[NEW_SUBJECT], splits[LIKE_THESE]
    (name,) = set(groups[new.tested])
    assert new.held_out == f"1 of the 4 groups ({name})"
    assert set(groups[alike.tested]) == set(groups[~alike.set_aside]) == set(groups) - {name}
    assert alike.set_aside[new.tested | alike.tested].all()


def test_grouped_photos_get_both_figures_and_an_attribute(trained, margin):
    scenes = [synthetic.hand(seed, size=(200, 160), rotation=seed % 41 - 20) for seed in range(140)]
    angles = np.arange(140) % 41 - 20.0
    data = pdmcore.Dataset(
        [scene.image for scene in scenes[:100:4]],
        [scene.points[::4] for scene in scenes[:100:4]],
        groups=np.arange(25) % 5,
        attributes={"angle": angles[:100:4]},
    )
    model = trained("grouped", pdmcore.train, data, quality="fast")
    alike, new = model.training[LIKE_THESE], model.training[NEW_SUBJECT]
    assert (alike["held_out"], new["held_out"]) == (
        "a quarter of the pictures, in turn",
        "each of the 5 groups",
    )
    assert model.training["held_out_error"] == new["error"] != alike["error"]

    assert (model.kind, model.has_depth) == ("cascade", False)
    told = [model.fit(scene.image, scene.box).attributes["angle"] for scene in scenes[100:]]
    margin("grouped: error of the angle", np.median(abs(told - angles[100:])), below=3)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_fitted_wings_keep_most_of_their_variation(real_data, trained, margin):
    wings = pdmcore.Dataset.load(real_data / "wings")
    model = trained("half of the wings", pdmcore.train, wings.subset(range(0, 58, 2)))
    finds = pdmcore.evaluate(model, wings.subset(range(1, 58, 2)), starts=1).finds
    margin("wings: share of the variance", finds.variance_share, above=0.72)
    margin("wings: error with no box", finds.mean, below=2.1)
