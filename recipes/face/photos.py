"""The real photographs, each cut to a standard frame and labelled with the teacher's 3-D mesh."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from recipes.arrays import Array
from recipes.face.painting import grey_of
from recipes.sources import FAIRFACE_SAMPLES, PORTRAITS
from recipes.teacher import Teacher

SIDE = 320
"""The side of the standard frame, in pixels. The face is upright in its middle."""

FACE_HEIGHT = 150
"""From the top of the mesh to the chin, in pixels of the standard frame."""

_HELD_OUT_EVERY = 10  # photos
_MESH_POINTS = 468  # the teacher's further points are the irises
_FOREHEAD, _CHIN = 10, 152
# The teacher misses a face that is small or that fills its picture, so it is shown these zooms.
_SEARCH_ZOOMS = (1.0, 1.7, 0.6)
_MOST_OFF_CENTRE = 0.2  # of the picture's side; a face further out is a bystander
# The teacher's noise is averaged over these views: each a zoom, and an angle in degrees.
_VIEWS = ((1.0, 0), (1.2, 9), (1.1, -9))
_MOST_DISAGREEMENT = 0.014  # between a photo's views, as a share of the face's height
_FADE = 24  # pixels. A sharp edge round a tight crop would give the face away to a detector.
_MIDDLE = slice(SIDE // 2 - 56, SIDE // 2 + 56)  # of the frame, which any crop of a face shows
_DETAIL_SIDE = 32
_COPY_FROM = 0.85  # two faces whose detail correlates this much are copies


@dataclass(frozen=True, kw_only=True)
class Photo:
    """One person, in the standard frame."""

    path: Path
    grey: Array
    inside: Array  # 255 where the frame shows the photograph, fading to 0 beyond its edge
    mesh: Array  # (468, 3) in pixels: x, y down, and depth away from the camera
    is_studio: bool  # an official portrait before a plain backdrop


def photo_paths(sources: Path, *, held_out: bool = False) -> list[Path]:
    """The portraits and FairFace's samples to learn from, or else those kept for validation."""
    return [
        path
        for source in (PORTRAITS, *FAIRFACE_SAMPLES)
        for at, path in enumerate(source.paths(sources))
        if (at % _HELD_OUT_EVERY == 0) == held_out
    ]


def label_photos(paths: list[Path]) -> list[Photo]:
    """Those of the photographs on which the teacher agrees with itself."""
    with Teacher("face", most_objects=2) as teacher:
        photos = [_labelled(path, teacher) for path in paths]
    return [photo for photo in photos if photo is not None]


def without_copies(photos: list[Photo], others: list[Photo]) -> list[Photo]:
    """Those that are not among the `others`, of which a source may hold another crop."""
    known = np.array([_detail(photo) for photo in others])
    return [photo for photo in photos if (known @ _detail(photo)).max() < _COPY_FROM]


def moved(mesh: Array, matrix: Array) -> Array:
    """A mesh after a similarity transform (2, 3) of its picture."""
    zoom = np.hypot(*matrix[0, :2])
    return np.column_stack([mesh[:, :2] @ matrix[:, :2].T + matrix[:, 2], zoom * mesh[:, 2]])


def framing(centre: Array, zoom: float, degrees: float, side: int = SIDE) -> Array:
    """The transform (2, 3) that zooms and turns about `centre`, and puts it mid-frame."""
    matrix: Array = cv2.getRotationMatrix2D((float(centre[0]), float(centre[1])), degrees, zoom)
    matrix[:, 2] += side / 2 - centre[:2]
    return matrix


def _detail(photo: Photo) -> Array:
    face = photo.grey[_MIDDLE, _MIDDLE].astype(np.float32)
    small = cv2.resize(face, (_DETAIL_SIDE, _DETAIL_SIDE), interpolation=cv2.INTER_AREA)
    detail = (small - cv2.GaussianBlur(small, (0, 0), 1.5)).ravel()
    return np.asarray(detail / np.linalg.norm(detail))


def _labelled(path: Path, teacher: Teacher) -> Photo | None:
    image = np.asarray(cv2.imread(str(path)))
    while max(image.shape) > 2 * SIDE:
        image = cv2.pyrDown(image)
    rough = _search(image, teacher)
    if rough is None:
        return None
    views = [_label_view(image, _standard(rough, *view), teacher) for view in _VIEWS]
    meshes = np.array([mesh for mesh in views if mesh is not None])
    if len(meshes) < len(_VIEWS):
        return None
    mesh = meshes.mean(axis=0)
    disagreement = np.linalg.norm((meshes - mesh)[..., :2], axis=-1).mean()
    if disagreement > _MOST_DISAGREEMENT * np.linalg.norm(mesh[_FOREHEAD] - mesh[_CHIN]):
        return None
    matrix = _standard(mesh)
    grey = grey_of(image)
    return Photo(
        path=path,
        grey=_framed(grey, matrix),
        inside=_faded(cv2.warpAffine(np.full_like(grey, 255), matrix, (SIDE, SIDE))),
        mesh=moved(mesh, matrix),
        is_studio=path.match(f"{PORTRAITS.name}/{PORTRAITS.pattern}"),
    )


def _faded(inside: Array) -> Array:
    beyond = cv2.distanceTransform((inside == 0).astype(np.uint8), cv2.DIST_L2, 3)
    return np.asarray(np.interp(beyond, (0, _FADE), (255, 0)), np.uint8)


def _search(image: Array, teacher: Teacher) -> Array | None:
    size = np.array(image.shape[1::-1])
    for zoom in _SEARCH_ZOOMS:
        mesh = _label_view(image, framing(size / 2, zoom * SIDE / size.max(), 0), teacher)
        if mesh is not None:
            return mesh
    return None


def _label_view(image: Array, matrix: Array, teacher: Teacher) -> Array | None:
    """The face in the middle of one view, in the picture's own pixels."""
    for mesh in teacher.label(_framed(image, matrix))[:, :_MESH_POINTS]:
        if abs(mesh[:, :2].mean(axis=0) - SIDE / 2).max() < _MOST_OFF_CENTRE * SIDE:
            return moved(mesh, cv2.invertAffineTransform(matrix))
    return None


def _standard(mesh: Array, zoom: float = 1, degrees: float = 0) -> Array:
    down = mesh[_CHIN] - mesh[_FOREHEAD]
    roll = -np.degrees(np.arctan2(down[0], down[1]))
    scale = FACE_HEIGHT / float(np.linalg.norm(down))
    return framing(mesh.mean(axis=0), zoom * scale, roll + degrees)


def _framed(image: Array, matrix: Array) -> Array:
    return cv2.warpAffine(
        image, matrix, (SIDE, SIDE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
