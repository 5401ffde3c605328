"""Three sets of face landmarks (Vasconcelos and Tavares, sections 2.2 to 2.4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array, ImageLike
from pdmcore._base.checks import check_count
from pdmcore.autolabel.curves import at, resample
from pdmcore.autolabel.faces.features import Feature
from pdmcore.autolabel.faces.finding import Face, find_face
from pdmcore.autolabel.faces.patch import EYES
from pdmcore.autolabel.labels import Labels, Stage, named
from pdmcore.autolabel.photo import Channels, colour_photo
from pdmcore.autolabel.skin_model import FACE_SKIN, SkinModel
from pdmcore.data.contour import Contour
from pdmcore.errors import InputError

# Lengths are in eye distances.
_FOREHEAD = -0.7  # the y of a mesh's top; the hairline varies too much to be a landmark
_ROUND_EYE = (0.27, 0.2)  # an eye's mesh, to each side and below; its top is on the brow
_ROUND_MOUTH = 0.04  # the margin of the mouth's mesh

# The order of each pair of features, by their side of the image.
_LEFT = 0
_RIGHT = 1


@dataclass(frozen=True)
class _Part:
    """Points (n, 2) in face coordinates, their order after a flip, and the curve among them.

    `twin` says which part they turn into by the flip, counted from this one.
    """

    points: Array
    flipped: Array
    curve: Contour | None = None
    twin: int = 0


def face_contour(
    image: ImageLike,
    *,
    chin: int = 12,
    eye: int = 6,
    brow: int = 5,
    mouth: int = 10,
    skin: SkinModel = FACE_SKIN,
    ready_model: bool = True,
    channels: Channels = "bgr",
    stages: list[Stage] | None = None,
) -> Labels:
    """Labels the chin from ear to ear, each eye, each eyebrow and the mouth: 44 points by default.

    They come in that order, the image's left first. Open curves run from left to right. The eyes
    and the mouth run clockwise from the left corner or, with an odd count, from the top.

    The largest face in a colour photo is labelled. It must be seen from the front, and may be
    tilted by up to about 35°. It must span a tenth of the photo's shorter side, with its eyes
    16 pixels apart.

    Args:
        chin: the points on the chin.
        eye: the points round each eye.
        brow: the points on each eyebrow.
        mouth: the points round the mouth.
        skin: the model of skin colour.
        ready_model: whether `ready:face` finds the eyes, and says where to look for the mouth and
            the jaw. With False nothing trained is used, which is about ten times as slow and suits
            only clear frontal photos.
        channels: "bgr" or "rgb", the order of an array's colours.
        stages: a list to which each step is appended, for `draw_stages`.

    Returns:
        The labels. Their keypoints are "image_left_eye", "image_right_eye", "mouth" and "chin".

    Raises:
        LabelError: if the photo is refused. The message gives the reason.
    """
    check_count("chin", chin, least=2)
    check_count("brow", brow, least=2)
    check_count("eye", eye, least=3)
    check_count("mouth", mouth, least=3)
    photo = colour_photo(image, channels)
    face = find_face(photo, skin, stages, ready_model=ready_model)

    def line(points: Array, twin: int = 0) -> _Part:
        return _Part(points, np.arange(len(points))[::-1], Contour(range(len(points))), twin)

    def ring(feature: Feature, count: int, twin: int = 0) -> _Part:
        order = np.arange(count)
        start, pivot = (np.pi / 2, 0) if count % 2 else (0.0, count // 2)
        points = feature.ring(start + 2 * np.pi * order / count)
        return _Part(points, (pivot - order) % count, Contour(order, closed=True), twin)

    along = np.linspace(-1, 1, brow)
    parts = [
        line(resample(face.jaw, chin)),
        *(ring(one, eye, twin) for one, twin in zip(face.eyes, (1, -1), strict=True)),
        *(line(one.line(along), twin) for one, twin in zip(face.brows, (1, -1), strict=True)),
        ring(face.mouth, mouth),
    ]
    return _assemble(face, parts, photo, stages)


def face_mesh(
    image: ImageLike,
    *,
    columns: int = 7,
    rows: int = 7,
    skin: SkinModel = FACE_SKIN,
    ready_model: bool = True,
    channels: Channels = "bgr",
    stages: list[Stage] | None = None,
) -> Labels:
    """Lays a regular mesh from forehead to chin and cheek to cheek: 49 points by default.

    The mesh turns with the line of the eyes. Its points run row by row from the top left, and its
    border is the contour. The photo, the other arguments and the result are as for `face_contour`.

    Args:
        columns: the points across the mesh.
        rows: the points down the mesh.
    """
    check_count("columns", columns, least=2)
    check_count("rows", rows, least=2)
    photo = colour_photo(image, channels)
    face = find_face(photo, skin, stages, ready_model=ready_model)
    left, right = face.jaw[:6, 0].mean(), face.jaw[-6:, 0].mean()
    xs, ys = np.linspace(left, right, columns), np.linspace(_FOREHEAD, face.jaw[:, 1].max(), rows)
    nodes = np.arange(rows * columns).reshape(rows, columns)
    border = np.r_[nodes[0, :-1], nodes[:-1, -1], nodes[-1, :0:-1], nodes[:0:-1, 0]]
    mesh = _grid(np.dstack(np.meshgrid(xs, ys)), Contour(border, closed=True))
    return _assemble(face, [mesh], photo, stages)


def face_adaptive_mesh(
    image: ImageLike,
    *,
    type: int = 1,
    outer: int = 16,
    cheeks: int = 5,
    eye: tuple[int, int] = (3, 3),
    mouth: tuple[int, int] = (5, 3),
    skin: SkinModel = FACE_SKIN,
    ready_model: bool = True,
    channels: Channels = "bgr",
    stages: list[Stage] | None = None,
) -> Labels:
    """Lays a coarse mesh on the face and fine ones on its eyes and mouth: 54 points by default.

    The points come in the order of the arguments below. The photo, the other arguments and the
    result are as for `face_contour`.

    Args:
        type: 1, or 2 for twice the `outer` points and two rows across the nose: 75 in all.
        outer: the points round the face, anticlockwise from the chin. They are the contour.
        cheeks: the points in a row across the nose.
        eye: the (columns, rows) of the grid on each eye.
        mouth: the (columns, rows) of the grid on the mouth.
    """
    if type not in (1, 2):
        raise InputError(f"the adaptive mesh's type must be 1 or 2, not {type!r}")
    if np.shape(eye) != (2,) or np.shape(mouth) != (2,):
        raise InputError("the meshes of the eye and the mouth are each given as (columns, rows)")
    check_count("outer", outer, least=4)
    check_count("cheeks", cheeks, least=2)
    check_count("eye_columns", eye[0], least=2)
    check_count("eye_rows", eye[1], least=2)
    check_count("mouth_columns", mouth[0], least=2)
    check_count("mouth_rows", mouth[1], least=2)
    photo = colour_photo(image, channels)
    face = find_face(photo, skin, stages, ready_model=ready_model)
    parts = [
        _round_face(face, outer * type),
        _across_nose(face, cheeks, type),
        _on_eye(face, _LEFT, *eye),
        _on_eye(face, _RIGHT, *eye),
        _on_mouth(face, *mouth),
    ]
    return _assemble(face, parts, photo, stages)


def _grid(nodes: Array, curve: Contour | None = None, twin: int = 0) -> _Part:
    flipped = np.arange(nodes.size // 2).reshape(nodes.shape[:2])[:, ::-1]
    return _Part(nodes.reshape(-1, 2), flipped.ravel(), curve, twin)


def _round_face(face: Face, count: int) -> _Part:
    left, right = face.jaw[0, 0], face.jaw[-1, 0]
    turn = np.linspace(0, np.pi, len(face.jaw))[1:-1]
    # Squarer than an ellipse, to pass outside the eyebrows.
    xs = (left + right) / 2 + (right - left) / 2 * np.cos(turn)
    forehead = np.column_stack([xs, _FOREHEAD * np.sin(turn) ** 0.6])
    chin, top = len(face.jaw) // 2, len(forehead) // 2
    up = resample(np.vstack([face.jaw[chin:], forehead[: top + 1]]), count + 1)
    down = resample(np.vstack([forehead[top:], face.jaw[: chin + 1]]), count + 1)
    order = np.arange(count)
    return _Part(np.vstack([up[:-1], down[:-1]])[::2], -order % count, Contour(order, closed=True))


def _across_nose(face: Face, columns: int, rows: int) -> _Part:
    top = face.mouth.y - face.mouth.half_height
    half = len(face.jaw) // 2
    nodes = []
    for y in np.linspace(_ROUND_EYE[1], top, rows + 2)[1:-1]:
        left, right = (
            np.interp(y, side[:, 1], side[:, 0]) for side in (face.jaw[:half], face.jaw[:half:-1])
        )
        spine = np.array([[left, y], [face.mouth.x * y / face.mouth.y, y], [right, y]])
        nodes.append(at(spine, np.linspace(0, 2, columns + 2)[1:-1]))
    return _grid(np.array(nodes))


def _on_eye(face: Face, which: int, columns: int, rows: int) -> _Part:
    xs = EYES[which, 0] + _ROUND_EYE[0] * np.linspace(-1, 1, columns)
    ys = np.interp(np.linspace(-1, 1, rows), (-1, 0, 1), (face.brows[which].y, 0, _ROUND_EYE[1]))
    return _grid(np.dstack(np.meshgrid(xs, ys)), twin=1 if which == _LEFT else -1)


def _on_mouth(face: Face, columns: int, rows: int) -> _Part:
    mouth = face.mouth
    line = mouth.line(np.linspace(-1, 1, columns) * (1 + _ROUND_MOUTH / mouth.half_width))
    drops = np.linspace(-1, 1, rows) * (mouth.half_height + _ROUND_MOUTH)
    return _grid(line + drops[:, None, None] * (0, 1))


def _assemble(
    face: Face, parts: Sequence[_Part], photo: Array, stages: list[Stage] | None
) -> Labels:
    starts = np.cumsum([0, *(len(part.points) for part in parts)])
    points = face.patch.to_photo(np.vstack([part.points for part in parts]))
    mirror = np.concatenate(
        [starts[at + part.twin] + part.flipped for at, part in enumerate(parts)]
    )
    contours = tuple(
        Contour(start + np.array(part.curve.points), part.curve.closed)
        for start, part in zip(starts, parts, strict=False)
        if part.curve
    )
    places = np.vstack([EYES, [face.mouth.x, face.mouth.y], face.jaw[len(face.jaw) // 2]])
    keypoints = named(
        ("image_left_eye", "image_right_eye", "mouth", "chin"), face.patch.to_photo(places)
    )
    if stages is not None:
        curves = [points[list(contour.path)] for contour in contours]
        stages.append(Stage("landmarks", photo, curves, points))
    return Labels(
        points, contours, keypoints, face.patch.to_photo(face.jaw), tuple(mirror.tolist())
    )
