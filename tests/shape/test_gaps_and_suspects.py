import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pdmcore import Dataset, ShapeModel
from pdmcore.images import write_image
from pdmcore.shape.gaps import find_gaps, rank_unlabelled
from pdmcore.shape.quality import compactness, generalisation, specificity
from pdmcore.shape.scores import write_scores
from pdmcore.shape.suspects import find_suspects
from pdmcore.video import VideoWriter
from tests.shape.shapes import along_first_mode, linear_shapes, posed


@pytest.fixture(scope="module")
def two_clusters():
    """A model of shapes at -30..-10 and 10..30 along one mode, and a maker of such shapes."""
    values = np.append(np.linspace(-30, -10, 100), np.linspace(10, 30, 100))
    shapes, mode = along_first_mode(values)
    model = ShapeModel.train(shapes, n_modes=3, held_out=True)
    return model, lambda value: shapes.mean(axis=0) + value * mode.reshape(-1, 2)


def test_the_gap_between_two_clusters_is_found_first(two_clusters):
    model, shape_at = two_clusters
    gap = find_gaps(model)[0]
    assert gap.mode == 0
    assert (gap.low, gap.high, gap.beyond) == pytest.approx((-0.48, 0.48, 0.5), abs=0.1)
    assert_allclose(model.decompose(shape_at(0))[1].apply(gap.shape), shape_at(0), atol=0.5)


@pytest.mark.parametrize("source", ["arrays", "folder", "video"])
def test_images_nearest_a_gap_rank_first(two_clusters, source, tmp_path):
    model, shape_at = two_clusters
    images = [np.full((32, 32, 3), 128 + 3 * value, np.uint8) for value in (25, -8, 40, 1, -15)]
    given = {"arrays": images, "folder": tmp_path, "video": tmp_path / "clip.avi"}[source]
    with VideoWriter(tmp_path / "clip.avi", 10) as video:
        for index, image in enumerate(images):
            write_image(tmp_path / f"{index}.png", image)
            video.write(image)

    def fitter(image):
        return None if image.mean() > 230 else shape_at((image.mean() - 128) / 3)

    ranked = rank_unlabelled(model, fitter, given, gaps=find_gaps(model)[:1])
    assert [one.index for one in ranked] == [3, 1, 4, 0]
    assert ranked[1].distance < 1 < ranked[2].distance
    assert ranked[0].name == {"arrays": "image 3", "folder": "3.png", "video": "frame 3"}[source]


def test_a_slipped_point_a_swap_and_a_flip_are_the_top_suspects():
    shapes = posed(linear_shapes(40, noise=0.3)[0])
    shapes[5, 7] += 0.1 * np.ptp(shapes[5, :, 0])
    shapes[11, [2, 9]] = shapes[11, [9, 2]]
    shapes[20, :, 1] *= -1
    shapes[30, 4] = np.nan
    suspects = {one.index: one for one in find_suspects(shapes, count=3)}
    assert set(suspects) == {5, 11, 20}
    assert suspects[5].point == 7


def test_the_three_quality_curves_move_as_they_should():
    shapes, _ = linear_shapes(100, noise=0.05)
    assert compactness(shapes)[[0, 5, -1]] == pytest.approx([0, 1, 1], abs=0.001)
    general = generalisation(shapes, splits=3)
    assert general[5] < 0.1 < general[4]
    model = ShapeModel.train(shapes, variance=1.0)
    aligned = model.decompose(shapes)[1].invert(shapes)
    apart = np.linalg.norm(model.sample(200)[:, None] - aligned, axis=3).mean(axis=2)
    assert specificity(shapes)[-1] == pytest.approx(200 * apart.min(axis=1).mean(), rel=0.03)


def test_scores_are_written_with_names_as_text_and_missing_cells_empty(tmp_path):
    shapes, _ = linear_shapes(4, dims=3)
    shapes[1, 2] = np.nan
    names = ["=1+1", 'a,"b"', "c", "d"]
    data = Dataset(None, shapes, names=names, groups=[0, 0, 1, 1], scales=[0.5, None, 1, 1])
    model = ShapeModel.train(data, n_modes=2)
    write_scores(tmp_path / "scores.csv", model, data)
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines()))
    assert [row["name"] for row in rows] == ["'=1+1", *names[1:]]
    assert rows[1]["z2"] == rows[1]["scaled_centroid_size"] == ""
    size = np.linalg.norm(shapes[0] - shapes[0].mean(axis=0))
    assert float(rows[0]["scaled_centroid_size"]) == pytest.approx(size / 2)
    parameters, pose = model.decompose(shapes[0])
    assert float(rows[0]["mode2"]) == pytest.approx(parameters[1])
    assert float(rows[0]["y19"]) == pytest.approx(pose.invert(shapes[0])[19, 1])
