"""What `fit`, `track` and `info` write for a model that has depth and attributes."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import pdmcore
from pdmcore.cli import main
from pdmcore.images import read_image, write_image
from pdmcore.model.file import Exact, encode
from tests.stored.make_3 import STORED, contents_of

# A spreadsheet would run it, a page would obey it, and a reader might take it for a coordinate.
ODD_NAME = "=<b>turn</b>, é_x"
HEADINGS = [*(f"depth{at}" for at in range(13)), "attribute:right_hand", f"attribute:{ODD_NAME}"]
COMMANDS = ["fit hand.pdm frames", "track hand.pdm frames", "track hand.pdm frames --no-lag"]


@pytest.fixture(autouse=True)
def expected(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stored = contents_of("network_3")
    renamed = stored.group() | {"attributes.1.name": np.frombuffer(ODD_NAME.encode(), np.uint8)}
    Path("hand.pdm").write_bytes(encode(Exact(renamed), stored.kind, stored.about))
    for number in range(2):
        write_image(f"frames/{number}.png", read_image(STORED / "hand.ppm"))
    return pdmcore.load("hand.pdm").find("frames/0.png")[0]


def assert_like(expected, depth, attributes):
    np.testing.assert_allclose(depth, expected.depth, rtol=0.2, atol=0.01)
    assert attributes == pytest.approx(expected.attributes, rel=0.1)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_table_ends_with_them_and_reads_back_as_2d_labels(command, expected, capsys):
    assert main([*command.split(), "-o", "out.csv", "--visibility"]) == 0
    assert capsys.readouterr().err == ""
    header, *rows = csv.reader(Path("out.csv").read_text("utf-8").splitlines())
    assert header[-len(HEADINGS) :] == HEADINGS
    assert [len(row) for row in rows] == [len(header)] * 2
    data = pdmcore.Dataset.load("out.csv")
    np.testing.assert_allclose(data.shapes, [expected.points] * 2, atol=1.5)
    attributes = {name: values[1] for name, values in data.attributes.items()}
    assert_like(expected, np.array(rows[1][-len(HEADINGS) : -2], float), attributes)


def test_json_has_them_only_if_the_model_does(expected, capsys):
    def records(model):
        assert main(["fit", model, "frames/0.png", "--json"]) == 0
        fits = json.loads(capsys.readouterr().out)["fits"]
        assert main(["track", model, "frames", "-o", "-", "--format", "jsonl"]) == 0
        return [*fits, *map(json.loads, capsys.readouterr().out.splitlines())]

    with_them, without = records("hand.pdm"), records(str(STORED / "network_2.pdm"))
    assert len(with_them) == len(without) == 3
    for record in with_them:
        assert_like(expected, record["depth"], record["attributes"])
    assert not any(record.keys() & {"depth", "attributes"} for record in without)


@pytest.mark.parametrize("output", ["out.tps", "out.json", "out.csv --to deeplabcut"])
def test_other_formats_get_the_points_and_coco_the_attributes(output, expected, capsys):
    assert main(f"fit hand.pdm frames -o {output}".split()) == 0
    assert capsys.readouterr().err == ""
    data = pdmcore.Dataset.load(output.split()[0])
    np.testing.assert_allclose(data.shapes, [expected.points] * 2, atol=1e-3)
    assert data.attributes.keys() == (expected.attributes.keys() if "json" in output else set())


def test_info_names_them_as_text(capsys):
    assert main(["info", "hand.pdm", "-o", "hand.html"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"has depth yes", f"attributes right_hand, {ODD_NAME}"} <= set(lines)
    assert "&lt;b&gt;turn" in Path("hand.html").read_text("utf-8")
