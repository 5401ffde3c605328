"""Draw in the air. Touch your thumb to your index finger, and the pen is down. Esc quits.

python examples/draw_by_pinching.py [CAMERA_OR_VIDEO]
"""

import sys

import cv2
import numpy as np

import pdmcore

WRIST, THUMB_TIP, INDEX_TIP, MIDDLE_KNUCKLE = 0, 4, 8, 9
# The gap between the two tips, in lengths of the palm. With two limits, the pen does not stutter.
DOWN_WITHIN, UP_BEYOND = 0.3, 0.45


class Pen:
    """Turns a hand's points into strokes."""

    def __init__(self) -> None:
        self.strokes: list[list[np.ndarray]] = []
        self.is_down = False

    def follow(self, points: np.ndarray | None) -> None:
        """Takes one frame's points, or None if it shows no hand."""
        if points is None:
            self.is_down = False
            return
        palm = np.linalg.norm(points[MIDDLE_KNUCKLE] - points[WRIST])
        gap = np.linalg.norm(points[THUMB_TIP] - points[INDEX_TIP]) / palm
        if not self.is_down and gap < DOWN_WITHIN:
            self.strokes.append([])
        self.is_down = bool(gap < (UP_BEYOND if self.is_down else DOWN_WITHIN))
        if self.is_down:
            self.strokes[-1].append((points[THUMB_TIP] + points[INDEX_TIP]) / 2)


def main(source: str) -> None:
    """Shows the camera as a mirror, with the drawing over it."""
    tracker, pen = pdmcore.Tracker(pdmcore.load("ready:hand")), Pen()
    with pdmcore.video.read_frames(int(source) if source.isdigit() else source) as frames:
        for frame in frames:
            hands = tracker.update(frame.image, time=frame.time)
            pen.follow(hands[0].points if hands else None)
            view = pdmcore.drawing.canvas(frame.image)
            strokes = [np.rint(stroke).astype(np.int32) for stroke in pen.strokes]
            cv2.polylines(view, strokes, False, (60, 200, 255), 4, cv2.LINE_AA)
            cv2.imshow("Pinch to draw", cv2.flip(view, 1))
            if cv2.waitKey(1) == ord("\x1b"):
                break


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "0")
