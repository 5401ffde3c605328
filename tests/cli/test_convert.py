"""`pdmcore convert`."""

import json

import numpy as np
import pytest

from pdmcore import Contour, Dataset, synthetic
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


def test_earlier_labels_of_the_same_pictures_need_force(capsys):
    assert main(["convert", "a.tps", "-o", "b.csv"]) == 0
    assert main(["convert", "a.tps", "-o", "b.csv"]) == 1
    assert "--force" in capsys.readouterr().err
    assert main(["convert", "a.tps", "-o", "b.csv", "--force"]) == 0
    assert main(["convert", "a.tps", "-o", "a.tps", "--force"]) == 1


def test_the_options_settle_what_a_table_leaves_open(tmp_path):
    (tmp_path / "t.csv").write_bytes("Größe,1,2,3,9,9,9\n".encode("cp1252"))
    words = "convert t.csv -o b.csv --encoding cp1252 --dims 3 --missing=-1,9"
    assert main(words.split()) == 0
    assert (tmp_path / "b.csv").read_text("utf-8").splitlines()[1] == "Größe,,1.0,2.0,3.0,,,"


def test_a_set_that_is_upside_down_is_pointed_out(capsys):
    hands = synthetic.hands(8, size=(160, 120))
    hands.replace(shapes=hands.shapes * (1, -1) + (0, 120)).save("up.csv")
    assert main(["convert", "up.csv", "-o", "b.json"]) == 0
    assert "--y-up" in capsys.readouterr().err
    assert main(["convert", "up.csv", "-o", "c.json", "--y-up"]) == 0
    assert capsys.readouterr().err == ""
