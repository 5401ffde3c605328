"""Slips in labels are pointed out, and sound labels are not."""

import numpy as np
import pytest

import pdmcore
from pdmcore import Dataset
from pdmcore.label_checks import check_labels

WIDTH, HEIGHT = 240, 180


@pytest.fixture(scope="module")
def hands():
    return pdmcore.synthetic.hands(20, size=(WIDTH, HEIGHT))


def changed(data, index, points):
    data = data.subset(range(len(data)))
    data.shapes[index] = points
    return data


def with_left_hands(data, every):
    images, shapes = [data.image(at) for at in range(len(data))], data.shapes.copy()
    images[::every] = [image[:, ::-1] for image in images[::every]]
    shapes[::every, :, 0] = WIDTH - 1 - shapes[::every, :, 0]
    return Dataset(images, shapes)


def exchanged(points, a, b):
    points = points.copy()
    points[[a, b]] = points[[b, a]]
    return points


SLIPS = {
    "y looks flipped": lambda p: (0, HEIGHT) + p * (1, -1),
    "points 6 and 27 look swapped": lambda p: exchanged(p, 6, 27),
    "backwards": lambda p: p[::-1],
    "shifted": lambda p: np.roll(p, 1, axis=0),
    "out of order": lambda p: np.random.default_rng(0).permutation(p),
    "off its 240×180 image": lambda p: p * 2,
    "all in one place": lambda p: p * 0 + 50,
    "missing": lambda p: p * np.nan,
}


@pytest.mark.parametrize("problem", SLIPS)
@pytest.mark.parametrize("mixed", [False, True])
def test_one_slip_is_named_with_its_cause(hands, problem, mixed):
    data = with_left_hands(hands, 2) if mixed else hands
    (finding,) = check_labels(changed(data, 7, SLIPS[problem](data.shapes[7])))
    assert finding.index == 7
    assert problem in finding.problem
    assert str(finding).startswith(data.names[7])


@pytest.mark.parametrize("every", [2, 100])
def test_left_hands_among_right_ones_are_no_finding(hands, every):
    assert check_labels(with_left_hands(hands, every)) == []


def test_with_no_images_a_lone_mirrored_shape_is_pointed_out_but_a_mixture_is_not(hands):
    assert [f.index for f in check_labels(Dataset(None, with_left_hands(hands, 100).shapes))] == [0]
    assert check_labels(Dataset(None, with_left_hands(hands, 2).shapes)) == []


def test_missing_points_and_degenerate_sets_are_no_finding(hands):
    gappy = hands.shapes.copy()
    gappy[np.random.default_rng(0).random(gappy.shape[:2]) < 0.15] = np.nan
    line = np.random.default_rng(0).normal(np.arange(5), 0.1, (8, 5))[..., None] * (1, 2)
    for shapes in (
        gappy,
        gappy * 1e-6,
        line,
        hands.shapes[[0] * 8],
        gappy[:1],
        gappy[:0],
        gappy[:, :2],
    ):
        assert not [f for f in check_labels(Dataset(None, shapes)) if "missing" not in f.problem]


@pytest.mark.parametrize("mirror_known", [False, True])
def test_a_face_with_left_and_right_swapped_is_named(real_data, mirror_known):
    faces = Dataset.load(real_data / "lfpw/test").subset(range(30))
    data = changed(faces, 3, faces.shapes[3, list(faces.mirror)])
    data.mirror = faces.mirror if mirror_known else None
    (finding,) = check_labels(data)
    assert (finding.index, "left and right" in finding.problem) == (3, True)


@pytest.mark.parametrize("name", ["hands", "wings", "lfpw/train", "shapes/ape_skulls"])
def test_sound_real_sets_have_no_findings(real_data, name):
    assert check_labels(Dataset.load(real_data / name)) == []


def test_the_imm_face_whose_eye_was_traced_from_the_other_corner_is_found(real_data):
    data = Dataset.load(real_data / "imm_faces")
    (finding,) = check_labels(data)
    eye_direction = np.sign(data.shapes[:, 17, 0] - data.shapes[:, 13, 0])
    assert eye_direction[finding.index] == -np.median(eye_direction)
