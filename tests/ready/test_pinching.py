"""The example that draws in the air."""

from pathlib import Path

import cv2
import numpy as np

from examples import draw_by_pinching
from pdmcore.video import VideoWriter

OPEN = np.loadtxt(Path(__file__).with_name("hands.txt"))[0].reshape(21, 2)


def with_gap(palms):
    """A hand whose index finger's tip lies so many lengths of the palm from its thumb's."""
    points = OPEN.copy()
    points[8] = points[4] + (palms * np.linalg.norm(points[9] - points[0]), 0)
    return points


def test_a_pinch_that_wavers_is_one_stroke_and_a_release_or_a_loss_ends_it():
    pen = draw_by_pinching.Pen()
    for gap in [1, 0.4, 0.2, 0.4, 0.2, 0.6, 0.4, 0.1, None, 0.4, 0.1, 0.1]:
        pen.follow(None if gap is None else with_gap(gap))
    assert [len(stroke) for stroke in pen.strokes] == [3, 1, 2]


def test_the_program_shows_each_frame_of_a_video(tmp_path, monkeypatch):
    picture = cv2.imread(str(Path(__file__).with_name("hands.png")))[:, :120]
    with VideoWriter(tmp_path / "hand.mp4", 30) as video:
        for _ in range(5):
            video.write(picture)
    shown = []
    monkeypatch.setattr(cv2, "imshow", lambda _, view: shown.append(view))
    monkeypatch.setattr(cv2, "waitKey", lambda _: -1)
    draw_by_pinching.main(str(tmp_path / "hand.mp4"))
    assert len(shown) == 5
    assert np.abs(shown[-1][:, ::-1] - picture.astype(int)).mean() < 5
