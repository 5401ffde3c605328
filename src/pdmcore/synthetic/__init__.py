"""Rendered hands with exactly known landmarks, for the demo, for tests and for experiments."""

from pdmcore.synthetic.anatomy import CONTOUR, N_POINTS, TIPS, VALLEYS
from pdmcore.synthetic.backdrop import background
from pdmcore.synthetic.scenes import Scene, clip, hand, hands

__all__ = ["CONTOUR", "N_POINTS", "TIPS", "VALLEYS", "Scene", "background", "clip", "hand", "hands"]
