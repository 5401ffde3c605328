"""`pdmcore convert`."""

import json

import numpy as np
import pytest

from pdmcore import Contour, Dataset
from pdmcore.cli import main


@pytest.fixture(autouse=True)
def labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shapes = np.arange(16.0).reshape(2, 4, 2)
    Dataset([np.zeros((20, 30), np.uint8)] * 2, shapes).save("a.tps")
    return shapes


def test_labels_survive_a_chain_of_formats_with_a_scheme_from_the_command_line(labels, capsys):
    assert (
        main(["convert", "a.tps", "-o", "b/", "--contour", "0,2-3,closed", "--mirror", "3-0"]) == 0
    )
    for source, target in (("b", "c.xml"), ("c.xml", "d.json"), ("d.json", "e.csv")):
        assert main(["convert", source, "-o", target, "--json"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["with_images"] == 2
    data = Dataset.load("e.csv")
    assert np.array_equal(data.shapes, labels)
    assert (data.contours, data.mirror) == ([Contour([0, 2, 3], closed=True)], (3, 2, 1, 0))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("a.tps -o a.tps", "is an input"),
        ("none.tps -o b.csv", "does not exist"),
        ("a.tps -o b.csv --mirror 0-1", "mirror"),
    ],
)
def test_a_mistake_gives_one_line(capsys, words, cause):
    assert main(["convert", *words.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
