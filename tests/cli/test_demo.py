import json
from functools import partial

import pdmcore
from pdmcore.cli import main
from pdmcore.video import read_frames


def test_the_demo_labels_trains_fits_and_tracks(
    tmp_path, capsys, monkeypatch, training_seed, margin
):
    monkeypatch.setattr(
        pdmcore.Cascade, "train", partial(pdmcore.Cascade.train, seed=training_seed)
    )
    assert main(["demo", "-o", str(tmp_path), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    margin("demo: error", figures["error_pixels"], below=1.05)
    assert (
        figures["frames_held"]
        == figures["frames"]
        == sum(1 for _ in read_frames(tmp_path / "tracked.mp4"))
    )
    assert pdmcore.load(tmp_path / "hand.pdm").n_points == 79
    assert (tmp_path / "fits.png").stat().st_size > 10_000
