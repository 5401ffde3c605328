import json

import pytest

import pdmcore
from pdmcore.cli import main
from pdmcore.fitters import FITTERS
from tests.evaluation.mean_fitter import MeanFitter


@pytest.fixture(scope="module")
def folder(tmp_path_factory, cascade, unseen_hands):
    folder = tmp_path_factory.mktemp("evaluate")
    cascade.save(folder / "hand.pdm")
    unseen_hands.save(folder / "photos")
    return folder


@pytest.fixture(autouse=True)
def _inside(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_evaluate_prints_the_figures_of_the_library_and_writes_a_page(folder, cascade, capsys):
    assert main(["evaluate", "hand.pdm", "photos", "--json", "-j", "2", "-o", "fits.html"]) == 0
    figures = json.loads(capsys.readouterr().out)
    report = pdmcore.evaluate(cascade, pdmcore.Dataset.load("photos"))
    assert (figures["fits"], figures["mean"]) == (36, report.mean)
    assert 0 < figures["model_error"] < figures["mean"] < 10
    assert report.names[report.worst()[0]] in (folder / "fits.html").read_text()


def test_evaluate_takes_boxes_by_image_name_and_relative_errors(folder, capsys):
    data = pdmcore.Dataset.load("photos")
    boxes = pdmcore.evaluation.start_boxes(data.shapes[3], starts=2).tolist()
    (folder / "boxes.json").write_text(json.dumps({data.image_names[3]: boxes}))
    words = ["--boxes", "boxes.json", "--relative-to", "0", "27"]
    assert main(["evaluate", "hand.pdm", "photos", *words]) == 0
    assert capsys.readouterr().out.startswith("2 fits of 1 sample\nerror (%)")


def test_evaluate_cross_validates_a_method_with_its_options(capsys, monkeypatch):
    monkeypatch.setitem(FITTERS, "asm", MeanFitter)
    assert (
        main(["evaluate", "photos", "--method", "asm", "--folds", "3", "--n-modes", "1", "--json"])
        == 0
    )
    report = pdmcore.cross_validate(MeanFitter, pdmcore.Dataset.load("photos"), folds=3, n_modes=1)
    assert json.loads(capsys.readouterr().out) == report.to_dict()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["hand.pdm", "photos", "--method", "asm"], "already trained"),
        (["hand.pdm"], "then the labels"),
        (["hand.pdm", "photos", "-o", "hand.pdm"], "is an input"),
        (["hand.pdm", "photos", "--boxes", "hand.pdm"], "not JSON"),
        (["hand.pdm", "photos", "--seed", "-1"], "seed"),
        (["photos", "--folds", "1"], "2 folds"),
    ],
)
def test_a_mistake_gives_one_line(words, message, capsys):
    assert main(["evaluate", *words]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_modes_ranks_unlabelled_images_with_a_model(capsys):
    words = ["--model", "hand.pdm", "--unlabelled", "photos", "--splits", "5", "--json"]
    assert main(["modes", "photos", *words]) == 0
    distances = [one["distance"] for one in json.loads(capsys.readouterr().out)["label_next"]]
    assert len(distances) == 8
    assert distances == sorted(distances)
