"""Draws hands.png and hands.txt: python -m tests.ready.draw_hands SOURCES MATERIAL

They are new renders of the hand recipe's mesh, side by side, labelled as its renders are.
MATERIAL is the recipe's folder of that name.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from recipes.hand.rendering import SIDE
from recipes.hand.renders import labels_of, renderer, teacher_offsets
from recipes.staging import laid_over
from recipes.workspace import Workspace

COUNT = 12
WALL = np.array([190, 175, 160])
TRIM = 20  # pixels off each edge

if __name__ == "__main__":
    space = Workspace(sources=Path(sys.argv[1]), folder=Path(sys.argv[2]))
    rng = np.random.default_rng(2027)
    renders = [renderer(space.sources).render(rng) for _ in range(COUNT)]
    strip = np.hstack([laid_over(render.image, WALL)[TRIM:-TRIM, TRIM:-TRIM] for render in renders])
    cv2.imwrite(str(Path(__file__).with_name("hands.png")), strip)
    joints = [labels_of(render, teacher_offsets(space))[:, :2].ravel() - TRIM for render in renders]
    header = f"side {SIDE - 2 * TRIM}"
    np.savetxt(Path(__file__).with_name("hands.txt"), joints, fmt="%.1f", header=header)
