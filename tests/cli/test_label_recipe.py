"""The manual's recipe: from a short recording to tracking, with no labelling."""

import json

import numpy as np
import pytest

from pdmcore import synthetic
from pdmcore.cli import main
from pdmcore.video import VideoWriter
from support.scenes import mean_distance


@pytest.mark.slow
def test_a_recording_of_a_hand_leads_to_tracking_it(tmp_path, monkeypatch, training_seed, margin):
    monkeypatch.chdir(tmp_path)
    scenes = list(synthetic.clip(120, size=(320, 240), tone=0.4))
    for name, part in (("clip.mp4", scenes[:90]), ("later.mp4", scenes[90:])):
        with VideoWriter(name, 30) as video:
            for scene in part:
                video.write(scene.image)

    assert main(["label", "hand", "clip.mp4", "-o", "labelled/", "--frames", "12"]) == 0
    assert main(["train", "labelled/", "-o", "mine.pdm", f"--seed={training_seed}"]) == 0
    assert main(["track", "mine.pdm", "later.mp4", "-o", "points.jsonl"]) == 0

    rows = [json.loads(line) for line in (tmp_path / "points.jsonl").read_text().splitlines()]
    margin("recording: frames held", len(rows), above=26)
    assert len({row["id"] for row in rows}) == 1
    tips = [np.array(row["points"])[7::16] for row in rows]
    truth = [scenes[90 + row["frame"]].points[list(synthetic.TIPS)] for row in rows]
    worst = max(map(mean_distance, tips, truth))
    margin("recording: error of the tips in the worst frame", worst, below=2.5)
