import json

import pytest

from pdmcore.cli import main
from pdmcore.images import write_image


@pytest.fixture(autouse=True)
def _workplace(cascade, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pdmcore.cli.bench._TIMED_FITS", 200)
    cascade.save("hand.pdm")


def test_bench_gives_the_error_beside_the_time(unseen_hands, capsys):
    unseen_hands.save("labelled")
    assert main(["bench", "hand.pdm", "labelled", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["images"], figures["lost"], figures["error_pixels"] < 1.5) == (12, 0, True)
    assert {
        "p50_microseconds",
        "p99_microseconds",
        "fits_per_second",
        "instruction_set",
    } < figures.keys()
    assert len(figures["step_microseconds"]) > 2


def test_bench_finds_its_own_starts_in_unlabelled_images(rendered_hand, capsys):
    write_image("photos/hand.png", rendered_hand.image)
    assert main(["bench", "hand.pdm", "photos"]) == 0
    assert "not known without labels, 0 lost" in capsys.readouterr().out
    assert main(["bench", "hand.pdm"]) == 1
