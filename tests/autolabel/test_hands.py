import numpy as np
import pytest

import pdmcore
from pdmcore import autolabel, synthetic
from pdmcore._base.opencv import cv2
from support.autolabel_errors import WRONG_TIP, load_palms, real_hand_errors, tip_error, transformed

ZONES = sorted(synthetic.TIPS + synthetic.VALLEYS)


def worst_zone_error(image, truth, **options):
    """Of the tips and valleys, taken from where they must be among the 79 points."""
    points = autolabel.hand(image, **options).points
    return np.linalg.norm(points[7::8][:9] - truth[ZONES], axis=1).max()


@pytest.mark.parametrize("left", [False, True])
@pytest.mark.parametrize("rotation", [0, 70, 180, 250])
def test_the_order_is_thumb_first_for_either_hand_at_any_rotation(rotation, left):
    scene = synthetic.hand(rotation, rotation=rotation, left=left)
    assert worst_zone_error(scene.image, scene.points) < 4


@pytest.mark.parametrize("tone", [0, 0.25, 0.5, 0.75, 1])
@pytest.mark.parametrize("sleeve", [False, True])
def test_every_tone_is_labelled_down_to_the_wrist(tone, sleeve):
    scene = synthetic.hand(7, tone=tone, sleeve=sleeve)
    ends = autolabel.hand(scene.image).points[[0, -1]]
    assert worst_zone_error(scene.image, scene.points) < 5
    assert np.linalg.norm(ends - scene.points[[0, -1]], axis=1).max() < 7.5


@pytest.mark.parametrize(
    ("size", "scale"), [((200, 150), 0.7), ((1600, 1200), 0.7), ((1200, 900), 0.25)]
)
def test_the_size_of_the_hand_does_not_matter(size, scale):
    scene = synthetic.hand(3, size=size, scale=scale, spread=0.7)
    assert worst_zone_error(scene.image, scene.points) < 0.025 * scale * size[1]


@pytest.mark.parametrize(
    ("on_curve", "between", "count"), [(3, 5, 79), (5, 8, 127), (1, 0, 11), (2, 1, 30)]
)
def test_counts_follow_the_papers_formula(on_curve, between, count):
    labels = autolabel.hand(synthetic.hand().image, on_curve=on_curve, between=between)
    assert labels.points.shape == (count, 2)
    assert labels.contours == (pdmcore.Contour(range(count)),)
    if on_curve % 2:
        assert np.allclose(
            labels.points[1 + between + on_curve // 2], labels.keypoints["thumb_tip"]
        )


@pytest.mark.parametrize("colour", [(210, 210, 210), (40, 170, 210), (15, 15, 15)])
def test_a_ring_does_not_cut_its_finger_off(colour):
    scene = synthetic.hand(5, spread=0.8)
    ends = np.rint((scene.points[[33, 41]] + scene.points[[34, 40]]) / 2).astype(int).tolist()
    cv2.line(scene.image, *ends, colour, 8)
    assert worst_zone_error(scene.image, scene.points) < 4


CLOSED_TIPS = np.array([[107, 162], [134, 62], [160, 50], [186, 62], [211, 98]])
CLOSED_VALLEYS = np.array([[121, 226], [147, 152], [173, 152], [199, 165]])


def closed_hand(tips=CLOSED_TIPS, *, seams=True):
    """Five digits side by side, with nothing between them but a dark line."""
    image = np.full((360, 320, 3), 235, np.uint8)
    skin = (120, 150, 200)
    palm = np.array([[121, 150], [224, 160], [224, 250], [205, 290], [205, 360], [130, 360]])
    cv2.fillPoly(image, [np.vstack([palm, [[130, 290], [94, 235], [121, 210]]])], skin, cv2.LINE_AA)
    for x, y in tips.tolist():
        cv2.line(image, (x, y + 13), (x, 230), skin, 26, cv2.LINE_AA)
    tops = np.maximum(tips[:-1, 1], tips[1:, 1]) + 10
    for (x, y), top in zip(CLOSED_VALLEYS.tolist(), tops.tolist(), strict=True):
        if seams and top < y:
            cv2.line(image, (x, top), (x, y), (80, 100, 140), 2, cv2.LINE_AA)
    return cv2.GaussianBlur(image, (0, 0), 0.8)


@pytest.mark.parametrize("variant", [(0, False, 1.0), (130, True, 0.6), (-50, False, 2.5)])
def test_touching_fingers_are_parted_down_to_their_valleys(variant):
    zones = np.insert(CLOSED_TIPS, [1, 2, 3, 4], CLOSED_VALLEYS, axis=0)
    image, truth = transformed(closed_hand(), zones, *variant)
    found = autolabel.hand(image).points[7::8][:9]
    assert np.linalg.norm(found - truth, axis=1).max() < 8 * variant[2]


def test_no_seam_is_made_up_where_none_shows():
    with pytest.raises(pdmcore.LabelError, match="fingers"):
        autolabel.hand(closed_hand(seams=False))


@pytest.mark.parametrize("digit", range(5))
def test_a_hand_with_a_folded_digit_is_refused(digit):
    tips = CLOSED_TIPS.copy()
    tips[digit, 1] += 55
    with pytest.raises(pdmcore.LabelError, match="fingers"):
        autolabel.hand(closed_hand(tips))


def test_a_painted_nail_leaves_no_bite_in_the_outline():
    image = closed_hand()
    cv2.ellipse(image, (160, 56), (7, 14), 0, 0, 360, (200, 80, 30), -1)
    outline = autolabel.hand(image).outline
    assert np.linalg.norm(outline - (160, 66), axis=1).min() > 6


def test_a_larger_patch_of_skin_does_not_hide_the_hand():
    scene = synthetic.hand(4, tone=0.75, background=np.full((360, 480, 3), 150, np.uint8))
    face = np.full((360, 300, 3), 150, np.uint8)
    cv2.ellipse(face, (160, 180), (110, 150), 0, 0, 360, (122, 154, 204), -1)
    assert worst_zone_error(np.hstack([scene.image, face]), scene.points) < 4


def test_the_frame_may_cut_the_wrist_but_not_a_finger_or_the_thumbs_valley():
    scene = synthetic.hand(2, rotation=0)
    wrist, top = round(scene.points[0, 1]), round(scene.box[1])
    for lost in (5, 40):
        assert worst_zone_error(scene.image[: wrist - lost], scene.points) < 4
    for cut in (scene.image[top + 8 :], scene.image[: wrist - 85]):
        with pytest.raises(pdmcore.LabelError):
            autolabel.hand(cut)


def test_a_hand_is_found_on_a_skin_coloured_table():
    wood = np.full((360, 480, 3), (40, 65, 110), np.uint8)
    scene = synthetic.hand(4, tone=0.9, background=wood)
    assert worst_zone_error(scene.image, scene.points) < 4


@pytest.mark.parametrize("gains", [(0.65, 0.95, 1.15), (1.25, 1.0, 0.82)])
def test_a_coloured_light_is_discounted(gains):
    scene = synthetic.hand(4, tone=0.75, background=np.full((360, 480, 3), 150, np.uint8))
    assert worst_zone_error((scene.image * gains).clip(0, 255).astype(np.uint8), scene.points) < 4


def test_rgb_arrays_are_labelled_alike_when_declared():
    image = synthetic.hand().image
    swapped = autolabel.hand(image[..., ::-1], channels="rgb")
    assert np.array_equal(swapped.points, autolabel.hand(image).points)


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        (lambda: synthetic.hand(1, fold=1.0).image, "fingers cannot be told apart"),
        (lambda: synthetic.hand().image[..., 1], "grey"),
        (lambda: synthetic.hand().image[..., [1, 1, 1]], "grey"),
        (lambda: synthetic.background(1), "skin"),
        (lambda: np.full((90, 120, 3), (120, 150, 200), np.uint8), "fingers"),
        (lambda: np.full((1, 1, 3), (120, 150, 200), np.uint8), "skin"),
        (lambda: np.full((2, 900, 3), (120, 150, 200), np.uint8), "skin"),
        (
            lambda: np.random.default_rng(0).integers(256, size=(99, 99, 3), dtype=np.uint8),
            "no patch of skin",
        ),
    ],
)
def test_a_refusal_gives_its_reason(image, reason):
    with pytest.raises(pdmcore.LabelError, match=reason):
        autolabel.hand(image())


def test_stages_are_recorded_up_to_a_refusal():
    stages = []
    with pytest.raises(pdmcore.LabelError):
        autolabel.hand(synthetic.hand(1, fold=1.0).image, stages=stages)
    assert [stage.title for stage in stages][2:] == ["skin region", "outer boundary"]
    assert autolabel.draw_stages(stages).shape[2] == 3


@pytest.mark.parametrize("options", [{"on_curve": 0}, {"between": 1.5}, {"channels": "hsv"}])
def test_bad_options_are_named(options):
    with pytest.raises(pdmcore.Error, match=next(iter(options))):
        autolabel.hand(synthetic.hand().image, **options)


@pytest.mark.parametrize("variant", [(0, False, 1.0), (37, True, 0.5)])
def test_real_hands_are_labelled_as_people_label_them(real_data, variant):
    errors = real_hand_errors(*variant)
    assert len(errors) >= 37
    assert errors[:, :5].max() < 10.9
    assert errors[:, :5].mean() < 3.3
    np.testing.assert_array_less(errors[:, 5:].mean(axis=0), [1.43, 1.84])


def test_other_peoples_hands_are_labelled_with_their_fingers_together(real_data):
    data, in_view = load_palms()
    held_out = [index for index in np.flatnonzero(in_view).tolist() if index % 2]
    errors = np.array([tip_error(data.image(index), data.shapes[index]) for index in held_out])
    assert np.mean(errors <= WRONG_TIP) > 0.6
    assert np.sum(errors > WRONG_TIP) <= 2
