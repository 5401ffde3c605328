"""Pictures of posed hands with no background, drawn by OpenGL, which needs no GPU for this."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import moderngl
import numpy as np
from scipy.spatial.transform import Rotation

from recipes.arrays import Array
from recipes.hand.poses import bone_frames, random_pose, random_view
from recipes.hand.rig import DIGIT_JOINTS, FOREARM, N_JOINTS, Hand, Rig, unit
from recipes.opengl import WITH_NO_SCREEN

SIDE = 160
"""Of a picture, in pixels. It is drawn at twice this, and reduced."""

HAND_SIZE = 80
"""The pixels that the joints span. The rest is room for the forearm and the background."""

_SHADOW_SIDE = 160
_PEOPLE = 120
_DISTANCE_RANGE = (3, 14)  # of the camera, in lengths of the palm
# Linear BGR of the lightest and the darkest skin. A palm is lighter than the back of its hand.
_LIGHTEST, _DARKEST = np.array([0.45, 0.53, 0.74]), np.array([0.025, 0.042, 0.09])
_PALM_DARKNESS = (0.35, 0.9)  # as a share of the back's
_SWELLING_RANGE = (-0.003, 0.018)  # of the skin, outwards, since the mesh's fingers are slender
_GLOVED_SHARE = 0.04
_HOLLOW_BLUR = 2.5  # pixels, over which a hollow is told from the surface round it


@dataclass(frozen=True, kw_only=True)
class Render:
    """A BGRA picture of a right hand, with its joints and their bones' axes in its pixels."""

    image: Array
    joints: Array  # (joints, 3): x, y, and depth away from the camera
    axes: Array  # (joints, 3, 3): the move in the picture for a move along each axis of a bone
    person: int
    darkness: float  # of the skin, from 0 to 1


class Renderer:
    """Draws random hands. The same `seed` gives the same people."""

    def __init__(self, rig: Rig, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._weights = rig.weights.astype(np.float32)
        hands = [rig.random_hand(rng) for _ in range(_PEOPLE)]
        self._people = [(hand, _anatomy(hand, rig.weights)) for hand in hands]

        gl: Any = moderngl.create_context(standalone=True, **WITH_NO_SCREEN)
        gl.enable(moderngl.DEPTH_TEST)
        placing = Path(__file__).with_name("skin.vert").read_text()
        self._skin = gl.program(placing, Path(__file__).with_name("skin.frag").read_text())
        self._depth = gl.program(placing, "#version 330\nvoid main() {}")
        self._buffer = gl.buffer(reserve=len(rig.weights) * 12 * 4)
        corners = gl.buffer(rig.triangles.astype(np.int32))
        layout = "3f 3f 3f 3f", "in_place", "in_normal", "in_rest", "in_anatomy"
        self._surface = gl.vertex_array(self._skin, [(self._buffer, *layout)], corners)
        self._outline = gl.vertex_array(
            self._depth, [(self._buffer, "3f 36x", "in_place")], corners
        )
        shadows = gl.depth_texture((_SHADOW_SIDE, _SHADOW_SIDE))
        shadows.use(0)
        gl.texture((64, 64), 3, _blotches(rng)).use(1)
        self._skin["blotches"] = 1
        self._shadow_target = gl.framebuffer(depth_attachment=shadows)
        self._target = gl.simple_framebuffer((2 * SIDE, 2 * SIDE))

    def render(self, rng: np.random.Generator) -> Render:
        """A random person's hand, in a random pose, view and light."""
        return self.alike(1, rng)[0]

    def alike(self, count: int, rng: np.random.Generator) -> list[Render]:
        """Several, which share their person and their light."""
        person, darkness = int(rng.integers(_PEOPLE)), rng.random() ** 1.3
        uniforms = _skin(darkness, rng) | _lights(darkness, rng)
        return [self._posed(person, darkness, uniforms, rng) for _ in range(count)]

    def _posed(
        self, person: int, darkness: float, uniforms: dict[str, Array], rng: np.random.Generator
    ) -> Render:
        hand, anatomy = self._people[person]
        pose = random_pose(hand, rng)
        # People differ in breadth and thickness too.
        view = random_view(rng) * rng.uniform((0.92, 1, 0.9), (1.14, 1, 1.15))
        joints = pose.joints @ view.T
        middle = (joints.min(axis=0) + joints.max(axis=0)) / 2
        turns = view @ pose.turns
        shifts = joints - middle - np.einsum("jab,jb->ja", turns, hand.joints)
        shifts[FOREARM] = -middle
        blended = self._weights @ np.dstack([turns, shifts]).reshape(N_JOINTS, -1)
        blended = blended.reshape(-1, 3, 4)
        places = np.einsum("vab,vb->va", blended[..., :3], hand.vertices) + blended[..., 3]
        normals = np.einsum("vab,vb->va", blended[..., :3], hand.normals)
        places += rng.uniform(*_SWELLING_RANGE) * normals
        self._buffer.write(np.hstack([places, normals, hand.vertices, anatomy], dtype=np.float32))

        distance = np.exp(rng.uniform(*np.log(_DISTANCE_RANGE)))
        joints -= middle
        nearness = 1 / (1 - joints[:, 2:] / distance)
        scale = HAND_SIZE / SIDE / abs(joints[:, :2] * nearness).max()
        image = self._draw((distance, scale), uniforms)
        to_pixels = np.hstack([nearness, -nearness, -np.ones_like(nearness)]) * scale * SIDE / 2
        turns[DIGIT_JOINTS[:, -1]] = turns[DIGIT_JOINTS[:, -2]]
        return Render(
            image=_with_dark_hollows(image, rng),
            joints=joints * to_pixels + np.array([1, 1, 0]) * (SIDE - 1) / 2,
            axes=turns @ bone_frames(hand) * to_pixels[..., None],
            person=person,
            darkness=darkness,
        )

    def _draw(self, lens: tuple[float, float], uniforms: dict[str, Array]) -> Array:
        for name, value in uniforms.items():
            self._skin[name] = tuple(value.T.ravel())
        self._depth["to_light"] = self._skin["to_light"].value
        self._depth["lens"] = (*lens, 1)
        self._skin["lens"] = (*lens, 0)
        for target, mesh in (self._shadow_target, self._outline), (self._target, self._surface):
            target.use()
            target.clear()
            mesh.render()
        pixels = np.frombuffer(self._target.read(components=4), np.uint8)
        return cv2.flip(pixels.reshape(2 * SIDE, 2 * SIDE, 4), 0)


def _anatomy(hand: Hand, weights: Array) -> Array:
    """The shader's three measures of each vertex."""
    frames = bone_frames(hand)
    bones = DIGIT_JOINTS[:, :3]
    lengths = np.linalg.norm(np.diff(hand.joints[DIGIT_JOINTS], axis=1), axis=-1)
    offsets = hand.vertices[:, None, None] - hand.joints[bones]
    along = np.einsum("vdba,dba->vdb", offsets, frames[bones][..., 1]) / lengths + np.arange(3)
    along = (along * weights[:, bones]).sum(axis=(1, 2)) - 0.4 * weights[:, [0, FOREARM]].sum(
        axis=1
    )
    frames[FOREARM] = np.eye(3)
    palmar = (hand.normals * (weights @ frames[..., 2])).sum(axis=1)
    return np.column_stack([along, palmar, weights[:, bones[0]].sum(axis=1)])


def _blotches(rng: np.random.Generator) -> Array:
    coarse = cv2.resize(rng.random((16, 16, 3)), (64, 64), interpolation=cv2.INTER_CUBIC)
    return np.asarray(255 * (0.6 * coarse + 0.4 * rng.random((64, 64, 3))).clip(0, 1), np.uint8)


def _tone(darkness: float) -> Array:
    return np.asarray(_LIGHTEST ** (1 - darkness) * _DARKEST**darkness)


def _skin(darkness: float, rng: np.random.Generator) -> dict[str, Array]:
    tint = rng.normal(1, 0.06, 3)
    palm = _tone(darkness * rng.uniform(*_PALM_DARKNESS)) * tint * (1, rng.uniform(0.9, 1), 1)
    nail = rng.random(3) ** 2 if rng.random() < 0.1 else palm * rng.uniform(0.9, 1.4) * (1.1, 1, 1)
    cuff = rng.uniform(-0.7, -0.02) if rng.random() < 0.4 else -9
    is_strap = rng.random() < 0.3
    ring = rng.choice([-0.25, 0, 0.25]) if rng.random() < 0.15 else 9
    back = _tone(darkness) * tint
    if rng.random() < _GLOVED_SHARE:
        back = palm = nail = rng.random() * (1 - rng.random() * rng.random(3))
    return {
        "back_colour": back,
        "palm_colour": palm,
        "nail_colour": nail,
        "sleeve_colour": rng.random() ** 2 * (1 - rng.random() * rng.random(3)),
        "marks": rng.uniform((0.08, 0.05, 0, 0), (0.5, 0.55, 0.3, 0.09)),
        "wear": np.array(
            [cuff, cuff - rng.uniform(0.06, 0.35) if is_strap else -9, ring, rng.random()]
        ),
    }


def _lights(darkness: float, rng: np.random.Generator) -> dict[str, Array]:
    towards_lamp = unit(rng.normal((0, 0.3, 0.7), 0.7))
    exposure = rng.uniform(0.6, 1.9) * (1 + darkness)
    strengths = exposure * rng.dirichlet((1.6, 1, 1.4))
    lamp, fill, ambient = strengths[:, None] * rng.normal(1, 0.08, (3, 3)).clip(0.5)
    return {
        "to_light": Rotation.align_vectors([0, 0, 1], towards_lamp)[0].as_matrix(),
        "lamp": lamp,
        "fill": fill,
        "fill_direction": unit(rng.normal(size=3)),
        "ambient": ambient,
    }


def _with_dark_hollows(drawn: Array, rng: np.random.Generator) -> Array:
    """Reduces a drawing, and darkens what lies deeper than its surroundings, as between fingers.

    The colours are premultiplied by the alpha, which becomes the share that the hand covers.
    """
    size = (SIDE, SIDE)
    covered = cv2.threshold(drawn[..., 3], 0, 255, cv2.THRESH_BINARY)[1]
    alpha = cv2.resize(covered, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    image = cv2.resize(drawn, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    sums, shares = (cv2.GaussianBlur(one, (0, 0), _HOLLOW_BLUR) for one in (image[..., 3], alpha))
    deeper = 255 * (sums / (shares + 1e-3) - image[..., 3] / (alpha + 1e-3))
    shade = (deeper / rng.uniform(3, 9)).clip(0, 1) * rng.uniform(0.2, 0.55)
    shade *= (shares / 255) ** 3  # the outline curves away too, but is no hollow
    image[..., :3] *= 1 - shade[..., None] * np.array([1, 1, 0.8], np.float32)
    image[..., 3] = alpha
    return image.astype(np.uint8)
