"""Pictures with no object in them: photographs, and views of panoramas."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from recipes.arrays import Array
from recipes.cameras import poorly_taken_round
from recipes.sources import PANORAMAS, Source
from recipes.teacher import Kind, Teacher
from recipes.workspace import Lot, Picture, Workspace

_SIDE = 320  # pixels on the longer side, which is all that training keeps
_VIEW_SIZE = (_SIDE, 240)
_POOR_SIDE = 200  # pixels
_LEAST_PIECE = 0.4  # of a picture's shorter side
_CLEARANCE = 0.15  # between an object's points and its surroundings, as a share of its size
_LEAST_STRIP = 96  # pixels
_FIELD_DEGREES = (35, 100)  # of a view's width
_TILT_DEGREES = 18  # a deviation, up or down
_ROLL_DEGREES = 6  # a deviation
_MIDDLE_LEVELS = (0.04, 0.45)  # of white, to which a view's usual brightness is exposed
_GAMMA = 2.2


def backgrounds(space: Workspace, kind: Kind, counts: Mapping[Source, int]) -> list[Path]:
    """So many pictures of each source, less those in which the teacher finds such an object."""

    def photographs(source: Source, _: np.random.Generator) -> Iterator[Picture]:
        with Teacher(kind) as teacher:
            for path in source.paths(space.sources, space.count(counts[source])):
                image = np.asarray(cv2.imread(str(path)))
                if len(teacher.label(image)) == 0:
                    zoom = min(1, _SIDE / max(image.shape))
                    yield cv2.resize(image, None, None, zoom, zoom, cv2.INTER_AREA), []

    def views(source: Source, rng: np.random.Generator) -> Iterator[Picture]:
        panoramas = read_panoramas(space.sources)
        for _ in range(space.count(counts[source])):
            yield random_view(panoramas, _VIEW_SIZE, rng), []

    paths = []
    for source in counts:
        make = partial(views if source == PANORAMAS else photographs, source)
        paths += [path for path, _ in space.lot(f"backgrounds/{kind}-{source.name}", make)]
    return paths


def surroundings(lot: Lot, count: int, rng: np.random.Generator) -> Iterator[Picture]:
    """What lies beside, above or below the objects, in up to so many of the lot's pictures."""
    for index in rng.permutation(len(lot))[:count]:
        path, objects = lot[index]
        image = np.asarray(cv2.imread(str(path)))
        points = np.concatenate([one.points[:, :2] for one in objects])
        margin = _CLEARANCE * np.ptp(objects[0].points[:, :2], axis=0).max()
        corners = np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])
        (left, top), (right, bottom) = corners.clip(0).astype(int)
        strips = image[:top], image[bottom:], image[:, :left], image[:, right:]
        widest = max(strips, key=lambda strip: min(strip.shape[:2]))
        if min(widest.shape[:2]) >= _LEAST_STRIP:
            yield widest, []


def poor_backgrounds(paths: list[Path], count: int, rng: np.random.Generator) -> Iterator[Picture]:
    """So many pieces of these pictures, poorly taken, so that a fault gives no object away."""
    middle = _POOR_SIDE * np.array([(0.25, 0.25), (0.75, 0.75)])
    for _ in range(count):
        yield poorly_taken_round(random_square(paths, _POOR_SIDE, rng), middle, rng), []


def random_square(paths: list[Path], side: int, rng: np.random.Generator) -> Array:
    """A BGR piece of one of these pictures."""
    image = np.asarray(cv2.imread(str(paths[rng.integers(len(paths))])))
    length = round(min(image.shape[:2]) * rng.uniform(_LEAST_PIECE, 1))
    top, left = rng.integers(np.subtract(image.shape[:2], length - 1))
    return cv2.resize(image[top : top + length, left : left + length], (side, side))


def read_panoramas(sources: Path) -> list[Array]:
    """The panoramas of pmndrs/assets, in linear BGR light."""
    paths = PANORAMAS.paths(sources)
    return [np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)) for path in paths]


def random_view(panoramas: list[Array], size: tuple[int, int], rng: np.random.Generator) -> Array:
    """A BGR photograph of this (width, height), taken from the middle of one of the panoramas."""
    panorama = panoramas[int(rng.integers(len(panoramas)))]
    width, height = size
    focal_length = width / 2 / np.tan(np.radians(rng.uniform(*_FIELD_DEGREES)) / 2)
    across, down = np.meshgrid(np.arange(width) - width / 2, np.arange(height) - height / 2)
    rays = np.dstack([across, down, np.full_like(across, focal_length)])
    angles = rng.normal(0, _ROLL_DEGREES), rng.normal(0, _TILT_DEGREES), rng.uniform(0, 360)
    turn = Rotation.from_euler("zxy", angles, degrees=True).as_matrix()
    x, y, z = np.moveaxis((rays @ turn.T).astype(np.float32), -1, 0)
    columns = (np.arctan2(x, z) / (2 * np.pi) + 0.5) * panorama.shape[1]
    rows = (np.arctan2(y, np.hypot(x, z)) / np.pi + 0.5) * panorama.shape[0]
    light = cv2.remap(panorama, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    exposure = rng.uniform(*_MIDDLE_LEVELS) / max(float(np.median(light[::4, ::4])), 1e-6)
    return np.asarray(255 * (light * exposure).clip(0, 1) ** (1 / _GAMMA), np.uint8)
