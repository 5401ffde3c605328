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
    first, second, *rest = capsys.readouterr().out.splitlines()
    assert first.startswith("With no box: found 1 of 1 object")
    assert second.startswith("From boxes round the labels: 2 fits of 1 sample")
    assert any(line.startswith("from boxes, of a fit (%)") for line in rest)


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


@pytest.mark.parametrize(
    "words",
    [
        "evaluate hand.pdm photos --starts 1 -o",
        "train photos -o",
        "modes photos --splits 2 -o",
        "modes photos --splits 2 --scores",
    ],
)
def test_no_output_replaces_a_picture_or_other_labels_of_the_pictures(folder, words, capsys):
    data = pdmcore.Dataset.load("photos")
    data.save("second.csv", force=True)
    for output, cause in ((folder / "second.csv", "--force"), (data.image_paths[0], "is an input")):
        before = output.read_bytes()
        assert main([*words.split(), str(output)]) == 1
        assert cause in capsys.readouterr().err
        assert output.read_bytes() == before


def test_force_replaces_other_labels_but_never_an_input(folder):
    data = pdmcore.Dataset.load("photos")
    data.save("second.csv", force=True)
    words = ["modes", "photos", "--splits", "2", "--force", "--scores"]
    assert main([*words, "second.csv"]) == 0
    assert (folder / "second.csv").read_text().startswith("name,centroid_size")
    assert main([*words, str(data.sources[0])]) == 1
