"""A photograph drawn again in 3-D: turned, lit from elsewhere, with another expression and build.

The ranges only aim at variety; none is finely tuned.
"""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from recipes.arrays import Array
from recipes.face import landmarks as marks
from recipes.face.ict import Head
from recipes.face.painting import paint
from recipes.face.renderer import Renderer, normals
from recipes.face.retouching import fill_mouth
from recipes.face.template import Placement, Template, with_rings

# The chance of each of ICT's expressions, and the most that is added of it.
_EXPRESSIONS = {
    "jawOpen": (0.28, 0.75),
    "mouthSmile": (0.12, 0.6),
    "mouthFrown": (0.08, 0.8),
    "mouthPucker": (0.12, 0.8),
    "mouthFunnel": (0.08, 0.6),
    "mouthStretch": (0.06, 0.7),
    "mouthLowerDown": (0.1, 0.7),
    "mouthUpperUp": (0.06, 0.6),
    "mouthLeft": (0.05, 0.5),
    "mouthRight": (0.05, 0.5),
    "mouthSmile_L": (0.04, 0.6),
    "jawLeft": (0.03, 0.5),
    "jawRight": (0.03, 0.5),
    "browInnerUp": (0.2, 1.0),
    "browOuterUp": (0.2, 1.0),
    "browOuterUp_L": (0.04, 1.0),
    "browDown": (0.12, 1.0),
}
_WIDE_EYED_SHARE = 0.6
_WIDENED_BELOW = 0.3  # an eye aspect ratio
_MOST_WIDENING = 0.45  # of an eye's height
_IDENTITY_SHARE = 0.55  # of a random person's difference from the mean, which is added
_STRETCH = (0.04, 0.04, 0.1)  # deviations along the head's axes; the teacher's depth is a guess
_YAW_DEGREES = (23, 52)  # a deviation, and the most
_PITCH_DEGREES = (11, 28)  # a deviation, and the most, from the usual pitch of a portrait
_MOST_FACING_YAW = 22  # a photograph that is turned further shows too little of its far side
_FURTHER_DEGREES = 12  # the most by which such a one is turned further still
_PORTRAIT_PITCH = 9  # degrees, by the teacher's depth
_RELIT_SHARE = 0.55
_AMBIENT_RANGE = (0.05, 0.8)  # the share of the light that reaches the shadows
_PARTED_FROM = 0.25  # centimetres by which the lips must part for the mouth to be painted
_OPAQUE_RINGS = (1, 2, 2, 3)  # chosen from at random: the rings that hide the background


def random_expression(head: Head, rng: np.random.Generator) -> Array:
    """The moves of a head's vertices."""
    strengths = {
        name: rng.uniform(0.15, 1) * most
        for name, (chance, most) in _EXPRESSIONS.items()
        if rng.random() < chance
    }
    return head.expression(strengths)


class Redrawer:
    """Draws heads in new poses."""

    def __init__(self, template: Template, head: Head, side: int) -> None:
        self._template = template
        self._head = head
        self._renderer = Renderer(side)

    def random_turn(self, own: Rotation, rng: np.random.Generator) -> Rotation:
        """A yaw and a pitch, for a head that has its `own` in its photograph."""
        own_yaw = own.as_euler("YXZ", degrees=True)[0]
        if abs(own_yaw) > _MOST_FACING_YAW:
            further = np.sign(own_yaw) * rng.uniform(0, _FURTHER_DEGREES)
            return Rotation.from_euler("y", further, degrees=True) * own
        yaw, pitch = (
            np.clip(rng.normal(0, deviation), -most, most)
            for deviation, most in (_YAW_DEGREES, _PITCH_DEGREES)
        )
        return Rotation.from_euler("YX", [yaw, pitch + _PORTRAIT_PITCH], degrees=True)

    def draw(
        self,
        scene: Array,
        texture: Array,
        mesh: Array,
        placement: Placement,
        rng: np.random.Generator,
    ) -> Array:
        """Paints on `scene` the head that lies at `mesh` in `texture`, and returns its new mesh."""
        template = self._template
        in_photo = Placement.between(template.mean, mesh)
        before = with_rings(in_photo.undo(mesh))
        after = self._deformed(before, rng)
        vertices = placement.apply(after)
        attributes = np.column_stack(
            [
                in_photo.apply(before)[:, :2],
                self._light(vertices, rng),
                self._opacity(len(mesh), len(vertices), rng),
            ]
        )
        grey, cover = self._renderer.draw(vertices, template.triangles, attributes, texture)
        under = scene.copy()
        paint(scene, cover, grey)
        # This smooths the steps along the head's outline.
        soft = cv2.blur(cover, (3, 3))
        paint(scene, np.maximum(cover - soft, 0), under)
        if _lip_gaps(after).max() > _lip_gaps(before).max() + _PARTED_FROM:
            fill_mouth(scene, vertices, rng)
        return vertices[: len(mesh)]

    def _deformed(self, shape: Array, rng: np.random.Generator) -> Array:
        moves = random_expression(self._head, rng)
        moves += _IDENTITY_SHARE * self._head.random_identity(rng)
        points = marks.fixed_points(shape)
        widens = rng.random() < _WIDE_EYED_SHARE and marks.eye_aspect_ratio(points) < _WIDENED_BELOW
        widening = rng.uniform(0, _MOST_WIDENING) if widens else 0
        for eye in marks.EYES:
            # An eye moves as a whole, so that a shut one stays shut.
            moves[eye] = moves[eye].mean(axis=0)
            gaps = points[eye][[1, 2]] - points[eye][[5, 4]]
            moves[eye][[1, 2]] += 0.7 * widening * gaps
            moves[eye][[5, 4]] -= 0.3 * widening * gaps
        deformed = (shape + self._template.spread @ moves) * rng.normal(1, _STRETCH)
        overlaps = np.minimum(_lip_gaps(deformed), 0)
        deformed[list(marks.UPPER_INNER_LIP), 1] += overlaps / 2
        deformed[list(marks.LOWER_INNER_LIP), 1] -= overlaps / 2
        # The stretch in depth must not move the face, which lies far before the head's origin.
        return np.asarray(deformed + (shape - deformed)[: len(self._template.mean)].mean(axis=0))

    def _light(self, vertices: Array, rng: np.random.Generator) -> Array:
        if rng.random() > _RELIT_SHARE:
            return np.ones(len(vertices))
        to_lamp = rng.normal((0, -0.35, -0.6), (1.2, 0.7, 0.4))
        facing = normals(vertices, self._template.triangles) @ to_lamp / np.linalg.norm(to_lamp)
        ambient = np.exp(rng.uniform(*np.log(_AMBIENT_RANGE)))
        light = ambient + (1 - ambient) * np.maximum(facing, 0)
        return np.asarray(light * rng.uniform(0.85, 1.15) / np.quantile(light, 0.85))

    @staticmethod
    def _opacity(n_mesh: int, n_vertices: int, rng: np.random.Generator) -> Array:
        rings = np.maximum((np.arange(n_vertices) - n_mesh) // len(marks.OUTLINE) + 1, 0)
        opacity = np.where(rings <= rng.choice(_OPAQUE_RINGS), 1.0, -rng.uniform(0, 4))
        # The neck and the shoulders stay.
        is_neck = np.isin(marks.OUTLINE, marks.JAW_LINES[0][-6:] + marks.JAW_LINES[1][-6:])
        opacity[n_mesh:].reshape(-1, len(is_neck))[:, is_neck] = 1
        return opacity


def _lip_gaps(shape: Array) -> Array:
    return np.asarray(shape[list(marks.LOWER_INNER_LIP), 1] - shape[list(marks.UPPER_INNER_LIP), 1])
