from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pdmcore
from pdmcore import autolabel, synthetic
from pdmcore.autolabel.agreement import outliers, varied
from pdmcore.video import VideoWriter


@pytest.fixture(scope="module")
def photos():
    return [synthetic.hand(seed, left=seed % 3 == 0).image for seed in range(15)]


def test_left_and_right_hands_make_one_sound_model(photos):
    data, refusals = autolabel.label_set(photos)
    model = pdmcore.ShapeModel.train(data)
    assert (len(data), refusals) == (15, [])
    assert model.reflect
    assert np.sqrt(model.variances.sum()) < 0.1


def test_a_bad_image_is_listed_and_the_rest_go_on(photos):
    with ThreadPoolExecutor(2) as pool:
        data, refusals = autolabel.label_set(
            [photos[0], photos[1][..., 0], photos[2]], on_curve=5, between=8, executor=pool
        )
    assert data.names == ["image_000", "image_002"]
    assert data.shapes.shape == (2, 127, 2)
    assert [str(one)[:28] for one in refusals] == ["image_001: the photo is grey"]


def test_rgb_photos_enter_the_set_as_bgr(photos):
    data, _ = autolabel.label_set([photos[0][..., ::-1]], channels="rgb")
    assert np.array_equal(data.image(0), photos[0])


def test_a_shape_that_disagrees_is_set_aside(photos):
    stretched = synthetic.hand(20).image

    def labeller(image):
        labels = autolabel.hand(image)
        labels.points[:] = labels.points[::-1] if image is stretched else labels.points
        return labels

    data, refusals = autolabel.label_set([*photos[:8], stretched], labeller)
    assert len(data) == 8
    assert [str(one) for one in refusals] == [
        "image_008: its shape disagrees with the rest of the set"
    ]


def test_identical_shapes_do_not_make_a_slightly_different_one_an_outlier():
    shapes = np.repeat(synthetic.hand().points[None], 9, axis=0)
    shapes[0, 6] += 5
    assert not outliers(shapes).any()


def test_varied_shapes_are_taken_before_repeats():
    few = [synthetic.hand(seed, size=(64, 64)).points for seed in range(3)]
    assert varied(np.array([few[0]] * 5 + [few[1]] + [few[0]] * 5 + [few[2]]), 3).tolist() == [
        0,
        5,
        11,
    ]


def test_a_video_gives_varied_frames_with_their_own_labels(tmp_path):
    scenes = list(synthetic.clip(30))
    with VideoWriter(tmp_path / "wave.mp4", 30) as video:
        for scene in scenes:
            video.write(scene.image)
    data, _ = autolabel.label_set(tmp_path / "wave.mp4", frames=5)
    assert len(data) == 5
    for index, name in enumerate(data.names):
        scene = scenes[int(name.removeprefix("wave_"))]
        assert np.linalg.norm(data.shapes[index, 39] - scene.points[27]) < 3
        assert np.abs(data.image(index) - scene.image.astype(int)).mean() < 6


def test_a_set_with_nothing_to_label_says_why(photos, tmp_path):
    with pytest.raises(pdmcore.LabelError, match="grey"):
        autolabel.label_set([photos[0][..., 0]])
    with pytest.raises(pdmcore.LabelError, match="no photos"):
        autolabel.label_set(tmp_path)
    with pytest.raises(pdmcore.Error, match=r"^between must"):
        autolabel.label_set(photos, between=-1)
