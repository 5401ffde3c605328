"""Pictures of rooms, streets and woods with no face or hand in them: views of CC0 panoramas."""

from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from pdmcore._base.arrays import Array

_FIELD_DEGREES = (35, 100)  # of a view's width
_TILT_DEGREES = 18  # a deviation, up or down
_ROLL_DEGREES = 6  # a deviation
_MIDDLE_LEVELS = (0.04, 0.45)  # of white, to which a view's usual brightness is exposed
_GAMMA = 2.2


def read_panoramas(sources: Path) -> list[Array]:
    """The panoramas of pmndrs/assets, in linear BGR light."""
    folder = sources / "assets/src/hdri"
    panoramas = [cv2.imread(str(path), cv2.IMREAD_UNCHANGED) for path in sorted(folder.glob("*"))]
    if not panoramas:
        raise SystemExit(f"{folder} holds no panoramas. See docs/ready-models.md for the sources.")
    return [np.asarray(panorama) for panorama in panoramas]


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
