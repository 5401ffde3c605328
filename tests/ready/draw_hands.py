"""Draws hands.png and hands.txt: python -m tests.ready.draw_hands SOURCES WORK

They are new renders of the hand recipe's mesh, side by side, labelled as its renders are.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from recipes import checkpoints
from recipes.hand.rendering import SIDE
from recipes.hand.renders import labels_of, renderer

COUNT = 12
WALL = (190, 175, 160)

if __name__ == "__main__":
    rng = np.random.default_rng(2027)
    renders = [renderer(Path(sys.argv[1])).render(rng) for _ in range(COUNT)]
    strip = np.hstack([render.image for render in renders])
    picture = strip[..., :3] + (1 - strip[..., 3:] / 255) * WALL
    cv2.imwrite(str(Path(__file__).with_name("hands.png")), picture.clip(0, 255).astype(np.uint8))
    offsets = checkpoints.load(Path(sys.argv[2]) / "offsets.pickle")
    joints = np.reshape([labels_of(render, offsets) for render in renders], (COUNT, -1))
    np.savetxt(Path(__file__).with_name("hands.txt"), joints, fmt="%.1f", header=f"side {SIDE}")
