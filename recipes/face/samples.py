"""The pictures that the model learns from: many of each photograph, and no two alike.

The shares only aim at variety; none is finely tuned.
"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from pdmcore.ready import head_pose
from recipes.arrays import Array
from recipes.backgrounds import random_square
from recipes.cameras import poorly_taken
from recipes.face import props, retouching
from recipes.face.ict import Head
from recipes.face.landmarks import eye_aspect_ratio
from recipes.face.painting import grey_of, paint, tone_at
from recipes.face.photos import Photo, framing, moved
from recipes.face.redrawing import Redrawer
from recipes.face.template import Placement, Template
from recipes.workspace import Labels, Picture

SIDE = 256
"""The side of a sample, in pixels."""

_ZOOM_RANGE = (0.85, 1.0)  # from the photographs' standard frame
_ROLL_DEGREES = (8, 20)  # a deviation, and the most
_TURNED_WEIGHT = 2  # photographs near profile are few, and are used more often
_TURNED_FROM = 35  # degrees of yaw
_DARK_ROOM_RANGE = (0.05, 0.5)  # the gain of the background, behind a face that is lit
_SHUT_WEIGHT = 2  # photographs with shut eyes are few, and are used more often
_SHUT_BELOW = 0.13  # the eye aspect ratio below which eyes are shut
_OPEN_FROM = 0.2  # the eye aspect ratio from which eyes are open enough to paint lids over
_SHARES = {
    "redrawn": 0.5,
    "poorly taken": 0.3,
    "dark room": 0.15,
    "dark skin": 0.2,
    "made up": 0.25,
    "bearded": 0.1,
    "shut eyes": 0.13,
    "lowered lids": 0.07,
    "winking": 0.08,
    "glasses": 0.1,
    "hair": 0.1,
    "hat": 0.05,
    "hand": 0.16,
    "mask": 0.025,
    "thing": 0.08,
}
# Many photographs are dim, and a sample is dimmed again later. So their faces are raised to this.
_LEAST_TONE_RANGE = (50, 130)  # grey levels
_MOST_GAIN = 3
_DARKENED_FROM = 120  # grey levels; skin that is darker already is left so
_HIDDEN_FROM = 0.6  # a point is hidden if a prop covers this share of its pixel


class SampleMaker:
    """Makes samples from labelled photographs. `hands` are BGRA renders, to lay over faces."""

    def __init__(
        self,
        photos: list[Photo],
        template: Template,
        head: Head,
        backgrounds: list[Path],
        hands: list[Array],
    ):
        self._photos = photos
        self._template = template
        self._backgrounds = backgrounds
        self._hands = hands
        self._redrawer = Redrawer(template, head, SIDE)
        turns = [template.place(photo).turn for photo in photos]
        yaws = np.array([turn.as_euler("YXZ", degrees=True)[0] for turn in turns])
        self._openness = np.array([eye_aspect_ratio(template.label(p.mesh)) for p in photos])
        weights = np.where(abs(yaws) > _TURNED_FROM, _TURNED_WEIGHT, 1.0)
        weights *= np.where(self._openness < _SHUT_BELOW, _SHUT_WEIGHT, 1)
        # Most photographs are tight crops, and those that show hair and shoulders teach more.
        weights *= [photo.inside.mean() for photo in photos]
        self._chances = weights / weights.sum()

    def draw(self, count: int, rng: np.random.Generator) -> Iterator[Picture]:
        """Grey pictures of people who are chosen at random."""
        for person in rng.choice(len(self._photos), count, p=self._chances):
            yield self._sample(int(person), rng)

    def _sample(self, person: int, rng: np.random.Generator) -> Picture:
        has = {name for name, share in _SHARES.items() if rng.random() < share}
        if self._openness[person] < _OPEN_FROM:
            has -= {"shut eyes", "lowered lids"}
        photo = self._photos[person]
        grey, mesh = _retouched(photo, has, rng)
        texture = np.dstack([grey.clip(0, 255).astype(np.uint8), photo.inside])
        scene, clutter = self._background(rng), self._background(rng)
        if "dark room" in has:
            scene *= rng.uniform(*_DARK_ROOM_RANGE)
        zoom = rng.uniform(*_ZOOM_RANGE)
        deviation, most = _ROLL_DEGREES
        roll = float(np.clip(rng.normal(0, deviation), -most, most))
        if "redrawn" in has:
            own = self._template.place(photo)
            turn = self._redrawer.random_turn(own.turn, rng)
            turn, scale = Rotation.from_euler("z", roll, degrees=True) * turn, zoom * own.scale
            shift = (SIDE / 2, SIDE / 2, 0) - scale * turn.apply(self._template.mean.mean(axis=0))
            placement = Placement(scale=scale, turn=turn, shift=shift)
            mesh = self._redrawer.draw(scene, texture, mesh, placement, rng)
        else:
            matrix = framing(mesh.mean(axis=0), zoom, roll, SIDE)
            framed = cv2.warpAffine(texture, matrix, (SIDE, SIDE), flags=cv2.INTER_CUBIC)
            paint(scene, framed[..., 1] / np.float32(255), framed[..., 0])
            mesh = moved(mesh, matrix)
        points = self._template.label(mesh)

        covers = [np.zeros_like(scene)]
        if "glasses" in has:
            placement = Placement.between(self._template.mean, mesh)
            covers.append(props.glasses(scene, mesh, placement, rng))
        if "hair" in has:
            covers.append(props.hair(scene, mesh, rng))
        if "mask" in has:
            covers.append(props.mask(scene, points, rng))
        if "hat" in has:
            covers.append(props.hat(scene, mesh, clutter, rng))
        if "hand" in has:
            covers.append(
                props.hand(scene, points, self._hands[rng.integers(len(self._hands))], rng)
            )
        if "thing" in has:
            covers.append(props.thing(scene, points, clutter, rng))
        x, y = np.rint(points).astype(int).clip(0, SIDE - 1).T
        visible = np.max([cover[y, x] for cover in covers], axis=0) < _HIDDEN_FROM
        angles = head_pose(points)._asdict()
        labels = Labels(points=points, visible=visible, attributes=angles, subject=f"face {person}")
        picture = scene.clip(0, 255).astype(np.uint8), [labels]
        return poorly_taken(picture, rng) if "poorly taken" in has else picture

    def _background(self, rng: np.random.Generator) -> Array:
        return grey_of(random_square(self._backgrounds, SIDE, rng)).astype(np.float32)


def _retouched(photo: Photo, has: set[str], rng: np.random.Generator) -> tuple[Array, Array]:
    grey, mesh = photo.grey.astype(np.float32), photo.mesh.copy()
    grey *= np.clip(rng.uniform(*_LEAST_TONE_RANGE) / (tone_at(grey, mesh) + 1), 1, _MOST_GAIN)
    if "made up" in has:
        retouching.make_up(grey, mesh, rng)
    elif "bearded" in has:
        retouching.grow_beard(grey, mesh, rng)
    if "dark skin" in has and tone_at(grey, mesh) > _DARKENED_FROM:
        retouching.darken_skin(grey, mesh, rng)
    if has & {"shut eyes", "lowered lids"}:
        amount = 1 if "shut eyes" in has else rng.uniform(0.3, 0.85)
        retouching.lower_lids(grey, mesh, (amount, 0 if "winking" in has else amount), rng)
    return grey, mesh
