"""The ready models' recipes, without their sources and their teacher."""

import ast
import importlib
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from recipes import sources
from recipes.face import props
from recipes.hand import photos
from recipes.hand.labels import either_way
from recipes.mistakes import mistakes
from recipes.things import things
from recipes.workspace import Workspace, dataset_of
from support.programs import ROOT

JOINTS = np.loadtxt(Path(__file__).with_name("hands.txt"))[0].reshape(21, 2)
HAND = np.column_stack([3 * JOINTS, np.linspace(-30, 30, 21)])


def names_from_pdmcore(text):
    """The dotted names within pdmcore that a program imports or reads."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name.startswith("pdmcore."))
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("pdmcore"):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Attribute) and ast.unparse(node).startswith("pdmcore."):
            yield ast.unparse(node)


def is_public(name):
    _, first, *rest = name.split(".")
    return first in pdmcore.__all__ and len(rest) <= 1 and "._" not in name


def test_the_recipes_use_only_public_names():
    files = (ROOT / "recipes").rglob("*.py")
    used = {name for file in files for name in names_from_pdmcore(file.read_text("utf-8"))}
    assert {"pdmcore.Network.train", "pdmcore.Architecture"} <= used
    assert [name for name in used if not is_public(name)] == []


@pytest.mark.parametrize(
    "line",
    [
        "from pdmcore.training.pipeline import train",
        "from pdmcore import _core",
        "import pdmcore._base.arrays",
        "pdmcore.Model._contents",
    ],
)
def test_a_private_name_would_be_noticed(line):
    assert not all(map(is_public, names_from_pdmcore(line)))


def test_a_missing_source_is_named_with_its_repository(tmp_path):
    with pytest.raises(SystemExit, match="comes from karaage0703/janken_dataset"):
        sources.JANKEN.paths(tmp_path)


def test_a_lot_is_made_again_only_if_it_was_interrupted(tmp_path):
    def pictures(rng):
        for _ in range(3):
            yield either_way(np.zeros((400, 400, 3), np.uint8), HAND[None], np.ones(1), "one", rng)

    def interrupted(rng):
        yield next(pictures(rng))
        raise KeyboardInterrupt

    space = Workspace(sources=tmp_path, folder=tmp_path)
    with pytest.raises(KeyboardInterrupt):
        space.lot("hands", interrupted)
    space.lot("hands", pictures)
    data = dataset_of(space.lot("hands", interrupted), pdmcore.load("ready:hand"))
    assert data.shapes.shape == (3, 21, 3)
    assert data.image(2).shape == (400, 400, 3)
    assert data.point_names[4] == "thumb_tip"


def test_things_lie_in_the_middle_and_have_no_labels(tmp_path):
    cv2.imwrite(str(tmp_path / "grey.png"), np.full((50, 50, 3), 128, np.uint8))
    edges = []
    for image, labels in things([tmp_path / "grey.png"], 30, np.random.default_rng(0)):
        assert labels == []
        edges.append(cv2.Canny(cv2.resize(image, (90, 90)), 20, 40))
    assert np.mean(np.array(edges)[:, 20:70, 20:70]) > 2 * np.mean(edges)


def test_a_hand_before_a_face_takes_the_faces_tone():
    drawn = cv2.circle(np.zeros((160, 160, 4), np.uint8), (80, 80), 30, (200, 200, 200, 255), -1)
    rng = np.random.default_rng(0)
    image, points = np.full((256, 256), 60, np.float32), rng.uniform(70, 190, (68, 2))
    cover = props.hand(image, points, drawn, rng)
    assert (cover == 1).sum() > 1000
    assert 40 < image[cover == 1].mean() < 80
    assert image[0, 0] == 60


def test_a_mistake_is_a_square_round_the_fit(tmp_path):
    image = cv2.circle(np.zeros((300, 400, 3), np.uint8), (250, 100), 20, [255] * 3, -1)
    cv2.imwrite(str(tmp_path / "disc.png"), image)
    model, points = mock.Mock(), np.array([(230.0, 80), (270, 120)])
    model.find.return_value = [mock.Mock(points=points, status=one) for one in ("ok", "lost")]
    ((square, labels),) = mistakes(model, [tmp_path / "disc.png"])
    assert labels == []
    assert np.argwhere(square[..., 0] > 127).mean(axis=0) == pytest.approx(len(square) / 2, abs=1)


def labelled_by(answers, count, tmp_path):
    """A photograph with a dot on its wrist, labelled by a teacher that gives these answers."""
    image = cv2.circle(np.zeros((400, 500, 3), np.uint8), HAND[0, :2].astype(int), 9, [255] * 3, -1)
    cv2.imwrite(str(tmp_path / "hand.png"), image)
    with mock.patch.object(photos, "Teacher") as teacher:
        teacher.return_value.__enter__.return_value.label_with_sides.side_effect = answers * count
        paths = [tmp_path / "hand.png"] * count
        return list(photos.labelled_photos(paths, "one", np.random.default_rng(0)))


TWIN = HAND * (-1, 1, 1) + (499, 0, 0)


def test_a_photograph_is_reduced_and_mirrored_with_its_labels(tmp_path):
    pictures = labelled_by([(HAND[None], [True]), (TWIN[None], [False])], 8, tmp_path)
    assert {labels.attributes["right_hand"] for _, (labels,) in pictures} == {0, 1}
    for image, (labels,) in pictures:
        zoom = len(image) / 400
        expected = HAND if labels.attributes["right_hand"] else TWIN
        assert zoom < 0.6
        assert labels.points == pytest.approx(zoom * expected, abs=1)
        assert image[tuple(np.rint(labels.points[0, 1::-1]).astype(int))].min() == 255


def test_a_side_that_the_teacher_contradicts_is_unknown(tmp_path):
    ((_, (labels,)),) = labelled_by([(HAND[None], [True]), (TWIN[None], [True])], 1, tmp_path)
    assert np.isnan(labels.attributes["right_hand"])


def test_a_photograph_on_which_the_teacher_disagrees_with_itself_is_left_out(tmp_path):
    nothing = np.zeros((0, 21, 3)), []
    assert (
        labelled_by([(HAND[None], [True]), (TWIN[None] + 40, [False]), nothing], 1, tmp_path) == []
    )


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["hand", "face"])
def test_a_recipe_trains_with_its_one_call(kind, tmp_path):
    pytest.importorskip("jax")
    recipe = importlib.import_module(f"recipes.{kind}.model")
    data = synthetic.hands(12).replace(attributes={"number": np.arange(12.0)})
    if kind == "hand":
        data = data.replace(shapes=np.dstack([data.shapes, data.shapes[..., 1] / 2]))
    backgrounds = [synthetic.background(seed) for seed in range(3)]
    model = recipe.train(data, backgrounds, examples=1024, quality="fast", checkpoint=tmp_path)
    fit = model.fit(data.image(0), start=data.shapes[0, :, :2])
    assert model.kind == "network"
    assert list(fit.attributes) == ["number"]
    assert (fit.depth is not None) == (kind == "hand")
    assert (tmp_path / "detector.npz").exists()
