"""Landmarks round an open hand (Vasconcelos and Tavares, section 2.1)."""

import numpy as np

from pdmcore._base.arrays import Array, ImageLike
from pdmcore._base.checks import check_count
from pdmcore.autolabel.curves import arc_lengths, at
from pdmcore.autolabel.hands.digits import DIGITS, Digits, find_digits
from pdmcore.autolabel.hands.edge import OutOfPhotoError, check_edge, check_tips_in_view
from pdmcore.autolabel.hands.hypotheses import Hypothesis, hypotheses
from pdmcore.autolabel.hands.silhouette import silhouette, snap, trace
from pdmcore.autolabel.hands.wrist import find_wrist
from pdmcore.autolabel.labels import Labels, Stage, named
from pdmcore.autolabel.photo import Channels, View, colour_photo
from pdmcore.autolabel.skin_model import HAND_SKIN, SkinModel
from pdmcore.data.contour import Contour
from pdmcore.errors import LabelError

_ZONE_REACH = 0.16  # spans to each side of a tip or valley: a third of a finger's width
_KEYPOINTS = (
    "thumb_wrist",
    *(f"{digit}_{place}" for digit in DIGITS[:4] for place in ("tip", "valley")),
    "little_tip",
    "little_wrist",
)


def hand(
    image: ImageLike,
    *,
    on_curve: int = 3,
    between: int = 5,
    skin: SkinModel = HAND_SKIN,
    channels: Channels = "bgr",
    stages: list[Stage] | None = None,
) -> Labels:
    """Labels the outline of the largest open hand in a colour photo: 79 points by default.

    The points run from the thumb's side of the wrist, over the thumb and the fingers, to the other
    side of the wrist. Left and right hands get the same order, so a mixed set trains one model.

    The hand may show its palm or its back, at any rotation, with its fingers spread or together.
    All five tips must be in view, and the palm must be 20 pixels wide. If a sleeve or the frame
    hides the wrist, the first and last points lie there instead. Nothing trained is used.

    Args:
        on_curve: the points at each of the five tips and four valleys.
        between: the points in each of the ten gaps that those leave, from wrist to wrist.
        skin: the model of skin colour.
        channels: "bgr" or "rgb", the order of an array's colours.
        stages: a list to which each step is appended, for `draw_stages`. It is filled even if the
            photo is refused.

    Returns:
        The labels. Their keypoints are "thumb_wrist", "little_wrist", "thumb_tip" to "little_tip",
        and "thumb_valley" to "ring_valley". A valley is named after the digit before it.

    Raises:
        LabelError: if the photo is refused. The message gives the reason.
    """
    check_count("on_curve", on_curve, least=1)
    check_count("between", between, least=0)
    photo = colour_photo(image, channels)
    if stages is not None:
        stages += [Stage("photo", photo), Stage("skin probability", skin.score(photo))]
    refusal: LabelError | None = None
    shown: list[Stage] = []
    try:
        for hypothesis in hypotheses(photo, skin):
            steps: list[Stage] = []
            try:
                digits, wrist = _measure(hypothesis, steps)
            except OutOfPhotoError:
                shown = steps
                raise  # A stricter rule for skin could only hide the cut, by eroding the finger.
            except LabelError as error:
                if hypothesis.own_colours and len(steps) > len(shown):  # it came closest
                    refusal, shown = error, steps
                continue
            labels = _place(digits, wrist, hypothesis.view, on_curve, between)
            shown = [*steps, Stage("landmarks", photo, [labels.points], labels.points)]
            return labels
        raise refusal or LabelError("no patch of skin is large enough to be a hand")
    finally:
        if stages is not None:
            stages += shown


def _measure(hypothesis: Hypothesis, steps: list[Stage]) -> tuple[Digits, tuple[float, float]]:
    pixels = hypothesis.view.pixels
    shape = silhouette(pixels, hypothesis.rule, hypothesis.seed)
    steps.append(Stage("skin region", shape.solid))
    if not shape.solid.any():
        raise LabelError("the skin region has no fingers")
    outline = snap(trace(shape.solid), pixels)
    steps.append(Stage("outer boundary", pixels, [outline]))
    digits = find_digits(shape, outline)
    zones = at(digits.outline, digits.zones)
    steps.append(Stage("tips and valleys", pixels, [digits.outline], zones))
    check_tips_in_view(digits, shape)
    wrist = find_wrist(digits, shape.solid)
    kept = digits.outline[int(wrist[0]) : int(wrist[1]) + 1]
    steps.append(Stage("wrist", pixels, [kept], at(digits.outline, np.array(wrist))))
    check_edge(kept, digits.span, shape)
    return digits, wrist


def _place(
    digits: Digits, wrist: tuple[float, float], view: View, on_curve: int, between: int
) -> Labels:
    lengths = arc_lengths(digits.outline)
    indices = np.arange(len(lengths))
    anchors = np.r_[wrist[0], digits.zones, wrist[1]]
    along = np.asarray(np.interp(anchors, indices, lengths))
    reach = min(_ZONE_REACH * digits.span, np.diff(along).min() / 3)
    zone = np.linspace(-reach, reach, on_curve) if on_curve > 1 else np.zeros(1)
    places: list[Array] = [along[:1]]
    groups: list[Array] = [*(zone + centre for centre in along[1:-1]), along[-1:]]
    for group in groups:
        places += [np.linspace(places[-1][-1], group[0], between + 2)[1:-1], group]
    outline = view.to_photo(digits.outline)
    points = at(outline, np.interp(np.concatenate(places), lengths, indices))
    traced = at(outline, np.linspace(*wrist, round(wrist[1] - wrist[0])))
    keypoints = named(_KEYPOINTS, at(outline, anchors))
    return Labels(points, (Contour(range(len(points))),), keypoints, traced)
