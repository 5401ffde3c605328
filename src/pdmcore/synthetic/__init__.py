"""Rendered hands with exactly known landmarks, for trying pdmcore with no data of your own.

`hand` renders one picture, `hands` a labelled set, and `clip` the frames of a video. The same seed
gives the same pictures.

A hand has `N_POINTS` (56) landmarks along its outline, from the thumb's side of the wrist to the
other side. `CONTOUR` is the open curve through them. `TIPS` and `VALLEYS` are the indices of the
five fingertips and the four valleys between them, the thumb's first.
"""

from pdmcore.synthetic.anatomy import CONTOUR, N_POINTS, TIPS, VALLEYS
from pdmcore.synthetic.backdrop import background
from pdmcore.synthetic.scenes import Scene, clip, hand, hands

__all__ = ["CONTOUR", "N_POINTS", "TIPS", "VALLEYS", "Scene", "background", "clip", "hand", "hands"]
