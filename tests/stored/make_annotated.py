"""Makes `annotated_1`, a folder of `pdmcore annotate` with its inputs. Commit f980f47 ran this.

Every later release must open that folder whole, so never make it again.
"""

import shutil
from pathlib import Path

from pdmcore.video import VideoWriter
from support.annotating import small_hands
from support.annotating_api import serving, shape_json

FOLDER = Path(__file__).with_name("annotated_1")

if __name__ == "__main__":
    hands = small_hands(FOLDER / "photos", 4, size=(64, 48))
    shapes = hands.shapes.round(2)
    with VideoWriter(FOLDER / "clip.mp4") as video:
        for index in range(3):
            video.write(hands.image(index))
    with serving(FOLDER / "photos", FOLDER / "clip.mp4", output=FOLDER / "labels") as tab:
        tab.accept(
            0,
            shape_json(shapes[0], covered=[2], absent=[5]),
            shape_json(shapes[0] / 4) | {"group": "second"},
            names=["wrist", *[""] * 12],
            contours=[{"points": [0, 1, 2], "closed": True}],
        )
        tab.save(1, "edit", shape_json(shapes[1]))
        tab.save(2, "skip")
        tab.accept(5, shape_json(shapes[1]))
        tab.save(6, "edit", shape_json(shapes[2]))
    shutil.rmtree(FOLDER / "labels" / ".cache")
