"""YOLO-pose sets, read in their usual folder layouts and written as Ultralytics takes them."""

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose

import pdmcore
from pdmcore import Dataset

LINE = "0 0.3 0.4 0.5 0.5 0.105 0.25625 2 0.505 0.50625 1 0 0 0\n"
POINTS = [[10, 20], [50, 40], [np.nan, np.nan]]


@pytest.fixture
def write(tmp_path):
    def write_text(name, contents):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(contents)

    return write_text


@pytest.mark.parametrize(
    ("splits", "images"),
    [
        ("path: /elsewhere\ntrain: images/train\nval: images/val", "images/{}"),
        ("train: ../train/images\nval: ../val/images", "{}/images"),
        ("path: .\ntrain: train.txt", "images/{}"),
    ],
    ids=["ultralytics", "roboflow", "cvat"],
)
@pytest.mark.parametrize("named", [".", "data.yaml"])
def test_every_split_is_read_with_its_images(tmp_path, write, photo, splits, images, named):
    points = "kpt_shape: [3, 3]\nflip_idx: [1, 0, 2]\nkpt_names: {0: [a, b, c]}"
    write("data.yaml", f"{splits}\nnames: [fly]\n{points}\n")
    for split in ("train", "val"):
        photo(f"{images.format(split)}/a.b.png")
        write(f"{images.format(split).replace('images', 'labels')}/a.b.txt", LINE)
    data = Dataset.load(tmp_path / named)
    assert_allclose(data.shapes, [POINTS, POINTS])
    assert len(set(data.image_paths) - {None}) == 2
    assert data.visible.tolist() == [[True, False, False]] * 2
    assert (data.point_names, data.mirror) == (["a", "b", "c"], (1, 0, 2))


@pytest.mark.parametrize(
    ("line", "n_points"), [(LINE, 3), ("0 0.3 0.4 0.5 0.5 0.105 0.25625 0.505 0.50625\n", 2)]
)
def test_label_files_alone_are_read_where_their_layout_is_plain(
    tmp_path, write, photo, line, n_points
):
    photo("images/a.png")
    write("labels/a.txt", line * 2)
    write("labels/empty.txt", "")
    write("labels/classes.txt", "fly\n")
    data = Dataset.load(tmp_path)
    assert_allclose(data.shapes, [POINTS[:n_points]] * 2)
    assert (data.names, data.has_images) == (["a_1", "a_2"], True)


def test_classes_must_be_chosen_between(tmp_path, write, photo):
    photo("images/a.png")
    write("data.yaml", "names: {0: fly, 1: bee}\nkpt_shape: [3, 3]\n")
    write("labels/a.txt", LINE + "1" + LINE[1:])
    with pytest.raises(pdmcore.Error, match="choose one of fly, bee"):
        Dataset.load(tmp_path)
    assert len(Dataset.load(tmp_path, category="bee")) == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LINE[:-7], "a.txt, line 1: expected 14 numbers"),
        ("0 30 40 50 50 10 20 2 50 40 2 9 9 2", "not pixels"),
        ("0 0.5 0.5 0.1 0.1", "no key points"),
    ],
)
def test_a_line_that_does_not_fit_the_set_is_named(tmp_path, write, line, cause):
    write("data.yaml", "kpt_shape: [3, 3]\n")
    write("labels/a.txt", line)
    with pytest.raises(pdmcore.Error, match=cause):
        Dataset.load(tmp_path)


def test_a_segmentation_polygon_is_not_taken_for_key_points(load):
    with pytest.raises(pdmcore.Error, match="kpt_shape"):
        load("labels/a.txt", "0 0.1 0.1 0.2 0.1 0.6 0.7 0.1 0.8\n")


@pytest.mark.parametrize("target", ["pose", "pose/data.yaml"])
def test_a_written_set_has_ultralytics_layout_and_reads_back(tmp_path, photo, target):
    photo("a.png")
    data = Dataset(
        [tmp_path / "a.png"] * 2,
        [POINTS, np.add(POINTS, 0.25)],
        mirror=[1, 0, 2],
        point_names=["left", "right", "no: 3"],
        visible=[[True, False, False]] * 2,
    )
    data.save(tmp_path / target, format="yolo")
    root = tmp_path / "pose"
    described = yaml.safe_load((root / "data.yaml").read_text())
    assert (described["kpt_shape"], described["flip_idx"]) == ([3, 3], [1, 0, 2])
    assert (root / (root / described["train"]).read_text().strip()).is_file()
    first, _ = np.loadtxt(root / "labels/train/a.txt")
    assert_allclose(first, [0, 0.305, 0.38125, 0.4, 0.25, *map(float, LINE.split()[5:])])
    again = Dataset.load(root)
    assert_allclose(again.shapes, data.shapes)
    assert (again.point_names, again.visible.tolist()) == (data.point_names, data.visible.tolist())
