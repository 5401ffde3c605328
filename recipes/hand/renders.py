"""The rendered hands, with their joints where the teacher would put them.

The rig's joints differ from the teacher's, most in a fist. So the teacher labels some renders, and
each joint gets the offset, fixed to the bones that meet at it, which best explains those labels.
"""

from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from pdmcore._base.arrays import Array
from recipes.checkpoints import kept
from recipes.hand.rendering import SIDE, Render, Renderer
from recipes.hand.rig import DIGIT_JOINTS, N_JOINTS, Rig
from recipes.teacher import Teacher

_LOTS = 20
_LOT_SIZE = 2000  # renders in a checkpoint
_SHOWN_TO_TEACHER = 1200
_MARGIN = SIDE // 3  # pixels round a render that the teacher sees
_AGREEING_WITHIN = 0.06 * SIDE  # mean pixels; beyond it the teacher has misread the hand
_RIDGE = 1e-2 * SIDE**2  # keeps two bones' offsets from cancelling each other

_PARENTS = np.arange(N_JOINTS) - 1
_PARENTS[[0, *DIGIT_JOINTS[:, 0]]] = 0


def rendered_hands(sources: Path, work: Path) -> list[Render]:
    """All the renders, with the rig's joints."""
    lots = [
        kept(work / f"renders/{lot}.pickle", partial(_render_lot, sources, lot))
        for lot in range(_LOTS)
    ]
    return [render for lot in lots for render in lot]


def teacher_offsets(renders: list[Render]) -> Array:
    """(joints, 6): each joint's offset along the axes of its own bone and of the one before."""
    rows, misses = [], []
    with Teacher("hand") as teacher:
        for render in renders[:_SHOWN_TO_TEACHER]:
            for labels in teacher.label(_on_plain_wall(render)):
                miss = labels[:, :2] - _MARGIN - render.joints
                if np.linalg.norm(miss, axis=1).mean() < _AGREEING_WITHIN:
                    rows.append(_both_axes(render))
                    misses.append(miss)
    print(f"The teacher agrees with {len(rows)} of {_SHOWN_TO_TEACHER} renders.")
    products = np.einsum("njxa,njxb->jab", rows, rows) + _RIDGE * np.eye(6)
    targets = np.einsum("njxa,njx->ja", rows, misses)
    return np.asarray(np.linalg.solve(products, targets[..., None])[..., 0])


def labels_of(render: Render, offsets: Array) -> Array:
    """(joints, 2): the joints as the teacher would label them."""
    return np.asarray(render.joints + np.einsum("jxa,ja->jx", _both_axes(render), offsets))


def _both_axes(render: Render) -> Array:
    return np.concatenate([render.axes, render.axes[_PARENTS]], axis=-1)


def _on_plain_wall(render: Render) -> Array:
    image = cv2.copyMakeBorder(
        render.image, _MARGIN, _MARGIN, _MARGIN, _MARGIN, cv2.BORDER_REPLICATE
    )
    wall = (235, 235, 230) if render.darkness > 0.4 else (90, 80, 70)
    return np.asarray((image[..., :3] + (1 - image[..., 3:] / 255) * wall).clip(0, 255), np.uint8)


@cache
def renderer(sources: Path) -> Renderer:
    """The one renderer of a run."""
    return Renderer(Rig(sources / "anny/anny/data/mpfb2"), seed=0)


def _render_lot(sources: Path, lot: int) -> list[Render]:
    rng = np.random.default_rng([1, lot])
    return [renderer(sources).render(rng) for _ in range(_LOT_SIZE)]
