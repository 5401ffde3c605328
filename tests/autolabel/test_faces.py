from functools import partial

import numpy as np
import pytest

import pdmcore
from pdmcore import autolabel, synthetic
from pdmcore._base.opencv import cv2
from pdmcore.images import list_images
from support.autolabel_errors import IBUG_EYES, IMM_EYES, eye_errors, imm_faces, transformed

PLACES = np.array([[130, 110], [190, 110], [160, 180], [160, 222]])  # eyes, mouth, chin
BOTH_WAYS = pytest.mark.parametrize("ready_model", [True, False])
LABELLERS = [
    (autolabel.face_contour, 44),
    (partial(autolabel.face_contour, chin=9, eye=5, brow=3, mouth=8), 33),
    (autolabel.face_mesh, 49),
    (partial(autolabel.face_mesh, columns=4, rows=5), 20),
    (autolabel.face_adaptive_mesh, 54),
    (partial(autolabel.face_adaptive_mesh, type=2), 75),
    (partial(autolabel.face_adaptive_mesh, outer=9, cheeks=2, eye=(4, 2), mouth=(3, 3)), 36),
]


def drawn_face(skin=(125, 155, 205), *, eyes=True):
    image = np.full((280, 321, 3), (140, 110, 70), np.uint8)

    def oval(x, y, across, down, colour):
        for side in (160 - x, 160 + x):
            cv2.ellipse(image, (side, y), (across, down), 0, 0, 360, list(colour), -1, cv2.LINE_AA)

    skin = np.array(skin, float)
    oval(0, 125, 67, 97, skin)
    if eyes:
        oval(32, 92, 19, 3, 0.55 * skin)
        oval(28, 108, 19, 9, 0.8 * skin)
        oval(30, 108, 13, 5, 0.3 * skin)
        oval(30, 111, 11, 4, (170, 170, 175))
        oval(30, 110, 5, 5, (35, 30, 30))
    oval(8, 155, 5, 3, 0.6 * skin)
    oval(0, 180, 25, 8, skin * (0.7, 0.6, 0.88))
    oval(0, 180, 24, 1, 0.4 * skin)
    return cv2.GaussianBlur(image, (0, 0), 1.2)


@pytest.mark.parametrize("skin", [(40, 55, 85), (125, 155, 205), (180, 200, 238)])
@pytest.mark.parametrize(("degrees", "scale"), [(0, 1.0), (25, 0.6)])
@BOTH_WAYS
def test_eyes_mouth_and_chin_are_found_on_any_skin(skin, degrees, scale, ready_model):
    image, truth = transformed(drawn_face(skin), PLACES, degrees, False, scale)
    found = autolabel.face_contour(image, ready_model=ready_model).keypoints
    assert list(found) == ["image_left_eye", "image_right_eye", "mouth", "chin"]
    assert np.linalg.norm(list(found.values()) - truth, axis=1).max() < 5 * scale


@pytest.mark.parametrize(("labeller", "count"), LABELLERS)
def test_counts_are_settable_and_the_mirror_order_is_right(labeller, count):
    # Unaided, the labels of a symmetric face are symmetric too.
    labels = labeller(drawn_face(), ready_model=False)
    assert labels.points.shape == (count, 2)
    flipped = (labels.points * (-1, 1) + (320, 0))[list(labels.mirror)]
    assert np.abs(flipped - labels.points).max() < 1.5
    pdmcore.Dataset(None, [labels.points], contours=labels.contours, mirror=labels.mirror)


def test_the_regular_mesh_is_turned_by_the_line_of_the_eyes():
    image, _ = transformed(drawn_face(), PLACES, 20, False, 1.0)
    steps = np.diff(
        autolabel.face_mesh(image, ready_model=False).points.reshape(7, 7, 2), axis=1
    ).reshape(-1, 2)
    assert np.allclose(steps, steps[0])
    assert np.degrees(np.arctan2(-steps[0, 1], steps[0, 0])) == pytest.approx(20, abs=1.5)


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        (lambda: drawn_face(eyes=False), "eyes"),
        (lambda: drawn_face()[..., 1], "grey"),
        (lambda: drawn_face()[:200], "out of the photo"),
        (lambda: drawn_face()[::-1], "eyes"),
        (lambda: synthetic.hand().image, "eyes"),
        (lambda: np.full((90, 90, 3), (200, 90, 20), np.uint8), "skin"),
        (lambda: np.full((90, 90, 3), (120, 150, 200), np.uint8), "eyes"),
    ],
)
@BOTH_WAYS
def test_a_refusal_gives_its_reason(image, reason, ready_model):
    with pytest.raises(pdmcore.LabelError, match=reason):
        autolabel.face_adaptive_mesh(image(), ready_model=ready_model)


@BOTH_WAYS
def test_real_faces_upside_down_are_refused(real_data, ready_model):
    data = imm_faces()
    for index in range(0, len(data), 20):
        with pytest.raises(pdmcore.LabelError):
            autolabel.face_mesh(data.image(index)[::-1], ready_model=ready_model)


@BOTH_WAYS
def test_real_eyes_are_found(real_data, ready_model):
    errors = eye_errors(imm_faces().subset(slice(0, None, 4)), IMM_EYES, ready_model=ready_model)
    assert np.mean(errors <= 0.15) >= 0.85
    assert not (errors > 0.25).any()


def test_the_ready_model_finds_the_eyes_in_web_photos(real_data):
    data = pdmcore.Dataset.load(real_data / "lfpw" / "test").subset(slice(0, None, 4))
    errors = eye_errors(data, IBUG_EYES)
    assert np.mean(errors <= 0.15) > 0.7  # unaided, it is under a half
    assert np.sum(errors > 0.25) <= 2


def test_every_still_of_the_talking_face_is_labelled(real_data):
    stills = list_images(real_data / "talking_face")
    data, refusals = autolabel.label_set(stills, autolabel.face_adaptive_mesh)
    assert (len(data), refusals) == (11, [])
