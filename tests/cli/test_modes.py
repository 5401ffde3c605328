import json

import pytest

from pdmcore import Dataset
from pdmcore.cli import main
from tests.shape.shapes import linear_shapes


@pytest.fixture
def labels(tmp_path):
    shapes = linear_shapes(60, noise=0.1)[0] + 200
    Dataset(None, shapes, scales=[0.1] * 60).save(tmp_path / "labels.tps")
    return str(tmp_path / "labels.tps")


def test_modes_answers_in_a_sentence_and_a_table(labels, capsys, tmp_path):
    scores = tmp_path / "scores.csv"
    assert (
        main(["modes", labels, "--max-error", "0.4", "--splits", "5", "--scores", str(scores)]) == 0
    )
    text = capsys.readouterr().out
    assert text.startswith("5 modes keep the maximal model error within 0.4")
    assert "* 5" in text
    assert ",mode5,x0," in scores.read_text()


@pytest.mark.parametrize(
    ("words", "n_modes"),
    [
        (["--mean-error", "0.02", "--scaled"], 5),
        (["--max-error", "0.4", "--alignment", "none"], 5),
        (["--max-error", "0.01", "--sizes", "10", "20"], None),
        ([], 5),
    ],
)
def test_modes_prints_json(labels, capsys, words, n_modes):
    assert main(["modes", labels, "--json", "--splits", "3", *words]) == 0
    assert json.loads(capsys.readouterr().out)["n_modes"] == n_modes


def test_modes_never_overwrites_its_labels(labels, capsys):
    assert main(["modes", labels, "-o", labels]) == 1
    assert "is an input" in capsys.readouterr().err
