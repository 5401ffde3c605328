"""Slips in labels are pointed out, and sound labels are not."""

import cv2
import numpy as np
import pytest

import pdmcore
from pdmcore import Dataset
from pdmcore.label_checks import check_labels, warn_of_findings, warn_of_upside_down

WIDTH, HEIGHT = 240, 180


@pytest.fixture(scope="module")
def hands():
    return pdmcore.synthetic.hands(20, size=(WIDTH, HEIGHT))


def changed(data, index, points):
    shapes = data.shapes.copy()
    shapes[index] = points
    return data.replace(shapes=shapes)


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
    data = data.replace(mirror=faces.mirror if mirror_known else None)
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


def upside_down(data):
    heights = np.array([data.image_size(index)[1] for index in range(len(data))])
    shapes = data.shapes.copy()
    shapes[..., 1] = heights[:, None] - shapes[..., 1]
    return data.replace(shapes=shapes)


def rig(count, rare_point_in=None):
    """A fixed scene whose points move apart: a paw of two, a dot, and a stick of two."""
    rng = np.random.default_rng(0)
    images, shapes = [], []
    for index in range(count):
        stick = np.array([rng.uniform(35, 75), rng.uniform(72, 80)])
        paw = np.add(stick, (8, -6)) if index % 3 == 0 else rng.uniform((18, 100), (34, 112))
        dot = rng.uniform((120, 38), (128, 44))
        image = np.full((140, 160), 25, np.uint8)
        cv2.line(image, (0, 138), (159, 100), 90, 8)
        cv2.line(image, stick.astype(int), (int(stick[0]), 139), 220, 9)
        cv2.circle(image, paw.astype(int), 7, 170, -1)
        cv2.circle(image, dot.astype(int), 3, 200, -1)
        shapes.append([paw, np.add(paw, (4, 6)), dot, stick, np.add(stick, (0, 40))])
        images.append(image)
    shapes = np.array(shapes)
    if rare_point_in is not None:
        shapes[np.setdiff1d(range(count), rare_point_in), 2] = np.nan
    return Dataset(images, shapes)


@pytest.mark.parametrize("rare_point_in", [None, range(0, 24, 3), range(1, 24, 2), [5], []])
def test_points_that_move_apart_or_are_seldom_there_are_no_finding(rare_point_in):
    assert check_labels(rig(24, rare_point_in)) == []


def test_the_frames_of_a_reaching_mouse_are_no_finding(real_data):
    assert check_labels(Dataset.load(real_data / "reaching")) == []


@pytest.mark.parametrize("count", [20, 40, 80, 299])
def test_a_hands_rare_poses_are_no_finding(real_data, count):
    points = np.load(real_data / "clips/hand_back.npz")["points"][:, 0, :, :2]
    points = points[~np.isnan(points[:, 0, 0])]
    chosen = np.linspace(0, len(points) - 1, count).astype(int)
    assert check_labels(Dataset(None, points[chosen])) == []


@pytest.mark.parametrize("count", [3, 20])
def test_a_set_that_is_upside_down_names_the_option_that_settles_it(hands, count):
    findings = check_labels(upside_down(hands.subset(range(count))))
    assert len(findings) == count
    assert all("y_up=True (--y-up)" in finding.problem for finding in findings)


@pytest.mark.parametrize("warn", [warn_of_findings, warn_of_upside_down])
def test_a_set_that_is_upside_down_gets_one_warning_and_a_sound_one_none(warn, recwarn):
    warn(rig(12))
    assert not recwarn
    warn(upside_down(rig(12)))
    assert ["upside down" in str(one.message) for one in recwarn] == [True]


def test_an_upside_down_table_is_pointed_out_whatever_its_header(real_data, tmp_path):
    upside_down(Dataset.load(real_data / "wings").subset(range(12))).save(tmp_path / "wings.csv")
    assert "upside down" in check_labels(Dataset.load(tmp_path / "wings.csv"))[0].problem


@pytest.mark.parametrize("mark", [(0, 0), (-1, -1), (-2, -2), (-999, -999), (0, HEIGHT)])
@pytest.mark.parametrize("count", [4, 20])
def test_marks_for_missing_points_are_pointed_out(hands, mark, count):
    shapes = hands.shapes[:count].copy()
    shapes[1, 6] = shapes[2, [3, 40]] = mark
    findings = check_labels(Dataset(None, shapes))
    assert [finding.index for finding in findings] == [1, 2]
    assert "points 3, 40 are at" in findings[1].problem
    assert "missing= (--missing)" in findings[1].problem


def test_a_real_point_at_the_origin_is_no_mark(hands):
    registered = hands.shapes - hands.shapes[:, 6:7]
    assert check_labels(Dataset(None, registered)) == []
    assert check_labels(Dataset(None, hands.shapes - hands.shapes[3, 6])) == []


def test_findings_use_the_points_names(hands):
    names = [f"p{point}" for point in range(56)]
    shapes = hands.shapes.copy()
    shapes[:, 2] = np.nan
    shapes[7] = exchanged(shapes[7], 6, 27)
    shapes[9, 30] += (0, 90)
    swapped, stray = check_labels(Dataset(None, shapes, point_names=names))
    assert "points 'p6' and 'p27' look swapped" in swapped.problem
    assert "point 'p30' looks misplaced" in stray.problem


def test_images_that_cannot_be_read_stop_no_check(hands, tmp_path):
    (tmp_path / "cut.png").write_bytes(b"\x89PNG")
    shapes = hands.shapes.copy()
    shapes[7] = shapes[7, ::-1]
    findings = check_labels(Dataset([tmp_path / "cut.png"] * len(shapes), shapes))
    assert [finding.index for finding in findings] == [7]


@pytest.mark.parametrize("seed", range(40))
def test_no_set_of_labels_makes_the_checks_raise(seed):
    rng = np.random.default_rng(seed)
    n, n_points = rng.integers(1, 12, 2)
    shapes = rng.integers(-1, rng.choice([1, 3, 30]), (n, n_points, rng.choice([2, 2, 3]))) * 1.0
    shapes[rng.random((n, n_points)) < rng.choice([0, 0.3, 0.7])] = np.nan
    shapes[0] *= rng.choice([1, 1e-9, 1e200])
    images = rng.integers(0, 256, (n, 20, 30), np.uint8)
    findings = check_labels(Dataset(images, shapes))
    assert all(0 <= finding.index < n for finding in findings)


def test_a_stray_point_is_found_among_few_that_move_apart():
    data = rig(24)
    (finding,) = check_labels(changed(data, 4, [*data.shapes[4, :4], (150, 130)]))
    assert finding.index == 4


def test_two_fingers_exchanged_are_found_among_a_hands_many_poses(real_data):
    points = np.load(real_data / "clips/hand_palm.npz")["points"][:, 0, :, :2]
    shapes = points[~np.isnan(points[:, 0, 0])][::14]
    thumb, little_finger = [1, 2, 3, 4], [17, 18, 19, 20]
    shapes[2, thumb + little_finger] = shapes[2, little_finger + thumb]
    assert [finding.index for finding in check_labels(Dataset(None, shapes))] == [2]
