"""Pictures of ICT's heads in known poses, for measuring `head_pose`. No model learns from them."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from recipes.arrays import Array
from recipes.face import ict
from recipes.face.landmarks import BROWS, EYES, OUTER_LIPS
from recipes.face.redrawing import random_expression
from recipes.face.renderer import Renderer, normals

_SIDE = 320
_PIXELS_PER_CENTIMETRE = 10
_CAMERA_DISTANCE = 80  # centimetres
_MOST_DEGREES = np.array([45, 25, 25])  # of yaw, pitch and roll
_SOLID_POLYGONS = 24692  # the rest are tears, lashes and other see-through things
# Ranges of vertices, from ICT's README.
_MOUTH, _TEETH = slice(11248, 17039), slice(17039, 21451)
_EYEBALLS = (slice(21451, 23021), slice(23021, 24591))
_IRIS_RADIUS, _BROW_RADIUS = 0.6, 0.4  # centimetres


def rendered_heads(sources: Path, count: int, seed: int) -> Iterator[tuple[Array, Array, Array]]:
    """Each a grey picture, its 68 points, and its yaw, pitch and roll in degrees."""
    rng = np.random.default_rng(seed)
    head, landmarks = ict.read_head(sources), ict.landmark_vertices(sources)
    polygons = ict.read_polygons(sources)[:_SOLID_POLYGONS]
    triangles = np.array([(p[0], *p[k : k + 2]) for p in polygons for k in range(1, len(p) - 1)])
    tones = _tones(head.neutral, head.neutral[landmarks])
    renderer, white = Renderer(_SIDE), np.full((2, 2, 2), 255, np.uint8)
    for _ in range(count):
        angles = rng.uniform(-_MOST_DEGREES, _MOST_DEGREES)
        turn = Rotation.from_euler("ZYX", angles[[2, 0, 1]] * (1, -1, -1), degrees=True)
        shape = head.neutral + head.random_identity(rng) + random_expression(head, rng)
        shape = turn.apply(shape - shape[landmarks].mean(axis=0))
        to_lamp = rng.normal((0, -0.4, -1), 0.3)
        light = 0.3 + 0.7 * abs(normals(shape, triangles) @ to_lamp) / np.linalg.norm(to_lamp)
        nearness = _CAMERA_DISTANCE / (_CAMERA_DISTANCE + shape[:, 2:])
        vertices = _PIXELS_PER_CENTIMETRE * nearness * shape + (_SIDE / 2, _SIDE / 2, 0)
        attributes = np.column_stack(
            [np.zeros((len(shape), 2)), tones * light, np.ones(len(shape))]
        )
        grey, cover = renderer.draw(vertices, triangles, attributes, white)
        picture = cv2.GaussianBlur(grey + (1 - cover) * rng.uniform(20, 230), (0, 0), 0.7)
        yield picture.clip(0, 255).astype(np.uint8), vertices[landmarks, :2], angles


def _tones(vertices: Array, points: Array) -> Array:
    """ICT has no texture, so the brows, lips and irises are tinted."""
    flat = vertices[:, :2]
    is_front = vertices[:, 2] < points[EYES[0], 2].max() + 1.5
    tones = np.full(len(vertices), 0.75)
    for brow in BROWS:
        line = np.linspace(points[brow][:-1], points[brow][1:], 8).reshape(-1, 3)
        below = line[:, :2] + (0, _BROW_RADIUS / 2)
        tones[is_front & (cdist(flat, below).min(axis=1) < _BROW_RADIUS)] = 0.3
    lips = np.ascontiguousarray(points[OUTER_LIPS, :2])
    on_lips = np.array([cv2.pointPolygonTest(lips, place, False) >= 0 for place in flat.tolist()])
    tones[is_front & on_lips] = 0.52
    tones[_MOUTH], tones[_TEETH] = 0.2, 0.8
    for eyeball in _EYEBALLS:
        from_axis = np.linalg.norm(flat[eyeball] - flat[eyeball].mean(axis=0), axis=1)
        tones[eyeball] = np.where(from_axis < _IRIS_RADIUS, 0.15, 0.8)
    return tones
