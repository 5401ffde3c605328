import json
from pathlib import Path

import pytest
from PIL import Image

import pdmcore
from pdmcore import timing
from pdmcore.cli import main
from pdmcore.images import write_image
from pdmcore.video import VideoWriter


@pytest.fixture(autouse=True)
def _workplace(cascade, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pdmcore.cli.shared.bench_measuring._ENOUGH_CALLS", 12)
    cascade.save("hand.pdm")


@pytest.fixture
def bench(capsys):
    def run(words):
        assert main(["bench", *words.split(), "--json"]) == 0
        return list(map(json.loads, capsys.readouterr().out.splitlines()))

    return run


def test_bench_gives_the_error_beside_the_time(unseen_hands, bench):
    unseen_hands.save("labelled")
    (figures,) = bench("hand.pdm labelled")
    for work in (figures, figures["find"]):
        assert (work["images"], work["lost"], work["error_pixels"] < 1.5) == (12, 0, True)
        assert (
            0 < work["p50_microseconds"] <= work["p99_microseconds"] <= work["worst_microseconds"]
        )
    assert {"model", "fits_per_second", "instruction_set"} < figures.keys()
    assert len(figures["step_microseconds"]) > 2
    assert figures["detector_microseconds"] == 0 < figures["find"]["detector_microseconds"]
    assert "track" not in figures


def test_a_find_of_something_else_than_the_labelled_object_is_lost(unseen_hands, bench):
    unseen_hands.replace(shapes=unseen_hands.shapes[:, ::-1]).save("labelled")
    found = bench("hand.pdm labelled")[0]["find"]
    assert (found["lost"], found["error_pixels"]) == (12, None)


def test_bench_finds_its_own_starts_in_unlabelled_images(rendered_hand, capsys):
    write_image("photos/hand.png", rendered_hand.image)
    write_image("photos/none.png", pdmcore.synthetic.background(0))
    assert main(["bench", "hand.pdm", "photos"]) == 0
    fit, find = capsys.readouterr().out.split("\nfind\n")
    assert "errors are not known" in fit
    assert "0 of 1" in fit
    assert "1 of 2" in find


def test_a_video_is_tracked_too(bench):
    with VideoWriter("clip.mp4") as video:
        for index, scene in enumerate(pdmcore.synthetic.clip(6)):
            video.write(scene.image)
            write_image(f"frames/{index}.png", scene.image)
    for words in ("clip.mp4", "frames --as-video"):
        tracked = bench(f"hand.pdm {words}")[0]["track"]
        assert (tracked["images"], tracked["lost"]) == (6, 0)
        assert min(tracked["detector_microseconds"], tracked["judging_microseconds"]) > 0


def test_models_and_instruction_sets_are_compared_and_drawn(unseen_hands, network, bench):
    unseen_hands.subset(range(2)).save("labelled")
    network.save("$_{.pdm$")
    usual = timing.instruction_set()
    rows = bench("hand.pdm $_{.pdm$ labelled --isa all --plot speed.png -o speed.json")
    assert [(row["model"], row["instruction_set"]) for row in rows] == [
        (kind, isa) for kind in ("cascade", "network") for isa in timing.instruction_sets()[::-1]
    ]
    assert rows[0]["error_pixels"] != pytest.approx(rows[-1]["error_pixels"], rel=0.01)
    assert list(map(json.loads, Path("speed.json").read_text().splitlines())) == rows
    assert len(Image.open("speed.png").getcolors(10**6)) > len(rows)
    assert timing.instruction_set() == usual


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("hand.pdm", "give a video or images"),
        ("hand.pdm none.png", "hand.pdm finds no object"),
        ("hand.pdm absent.mp4", "absent.mp4"),
        ("hand.pdm empty", "has no images"),
        ("hand.pdm none.png --plot speed.txt", "--plot takes"),
    ],
)
def test_bad_input_is_named(words, cause, capsys):
    write_image("none.png", pdmcore.synthetic.background(0))
    Path("empty").mkdir()
    assert main(["bench", *words.split()]) == 1
    assert cause in capsys.readouterr().err


def test_stages_are_only_timed_on_request(cascade, rendered_hand):
    (stages,) = timing.time_stages(cascade, cascade.find, [(rendered_hand.image,)])
    assert (stages[[0, -2, -1]] > 0).all()
    cascade.find(rendered_hand.image)
    assert pdmcore._core.watched_seconds() == []
