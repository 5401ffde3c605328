"""COCO as labelling tools export it, and dlib's XML as dlib itself reads and writes it."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import pdmcore
from pdmcore import Contour, Dataset

POINTS = [[10, 20], [30, 21], [31, 40]]


def coco(file_name="a.png", flags=(2, 2, 2), skeleton=((1, 2), (2, 3))):
    keypoints = np.column_stack([POINTS, flags]).ravel().tolist()
    root = {
        "images": [{"id": 1, "file_name": file_name, "width": 100, "height": 80}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "keypoints": keypoints}],
        "categories": [{"id": 1, "name": "wing", "keypoints": [*"abc"], "skeleton": skeleton}],
    }
    return json.dumps(root)


def test_coco_from_cvat_finds_images_in_their_subsets_folder(tmp_path, load, photo):
    photo("images/default/day1/a.png")
    assert load("annotations/person_keypoints_default.json", coco("day1/a.png")).has_images
    assert Dataset.load(tmp_path).has_images


def test_a_coco_link_to_a_point_that_is_not_there_is_dropped(load):
    with pytest.warns(UserWarning, match=r"one link is dropped from the skeleton \(11-12\)"):
        data = load("a.json", coco(skeleton=[[1, 2], [11, 12]]))
    assert (data.shapes.tolist(), data.contours) == ([POINTS], [Contour([0, 1])])


def test_coco_keeps_which_points_are_covered(tmp_path, load):
    load("a.json", coco(flags=(2, 1, 0))).save(tmp_path / "b.json")
    (written,) = json.loads((tmp_path / "b.json").read_text())["annotations"]
    assert written["keypoints"] == [10, 20, 2, 30, 21, 1, 0, 0, 0]


def test_in_a_coco_set_with_only_0_and_1_a_placed_point_is_in_view(load):
    assert load("a.json", coco(flags=(1, 1, 0))).visible.tolist() == [[True, True, False]]


@pytest.fixture
def metadata():
    return pytest.importorskip("dlib").image_dataset_metadata


def save_with_dlib(path, file_name, labels=("",), names="012"):
    import dlib

    metadata = dlib.image_dataset_metadata
    image = metadata.image()
    image.filename = file_name
    for shift, label in enumerate(labels):
        box = metadata.box()
        box.rect = dlib.rectangle(5, 5, 60, 60)
        box.label = label
        for name, (x, y) in zip(names, POINTS, strict=True):
            box.parts[name] = dlib.point(x + shift, y)
        image.boxes.append(box)
    dataset = metadata.dataset()
    dataset.images.append(image)
    metadata.save_image_dataset_metadata(dataset, str(path))


def test_what_dlib_writes_is_read_with_its_ampersands_and_accents(tmp_path, photo, metadata):
    photo("R&D/é.png")
    save_with_dlib(tmp_path / "a.xml", "R&D/é.png", names=["nez", "tête", "épaule"])
    data = Dataset.load(tmp_path / "a.xml")
    assert (data.shapes.tolist(), data.has_images) == ([POINTS], True)
    assert data.point_names == ["nez", "tête", "épaule"]


def test_dlib_boxes_with_two_labels_must_be_chosen_between(tmp_path, metadata):
    save_with_dlib(tmp_path / "a.xml", "a.png", labels=["wing", "leaf"])
    with pytest.raises(pdmcore.Error, match="choose one of wing, leaf with category="):
        Dataset.load(tmp_path / "a.xml")
    assert Dataset.load(tmp_path / "a.xml", category="leaf").shapes[:, 0, 0] == [11]


@pytest.mark.parametrize("name", ["R&D/a.png", "Bob's é.png"])
def test_dlib_finds_the_images_that_a_written_file_names(tmp_path, photo, metadata, name):
    photo(name)
    Dataset([tmp_path / name], [POINTS], names=['<"a" & b>']).save(tmp_path / "a.xml")
    (image,) = metadata.load_image_dataset_metadata(str(tmp_path / "a.xml")).images
    assert image.filename == name
    again = Dataset.load(tmp_path / "a.xml")
    assert (again.names, again.has_images) == (['<"a" & b>'], True)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_dlib_points_are_on_the_stored_pixels_in_both_directions(tmp_path, metadata, orientation):
    import dlib

    stored = np.zeros((80, 100), np.uint8)
    for x, y in POINTS:
        stored[y - 2 : y + 3, x - 2 : x + 3] = 255
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(stored).save(tmp_path / "a.jpg", exif=exif, quality=95)
    assert dlib.load_grayscale_image(str(tmp_path / "a.jpg")).shape == stored.shape
    save_with_dlib(tmp_path / "a.xml", "a.jpg")

    data = Dataset.load(tmp_path / "a.xml")
    x, y = data.shapes[0].astype(int).T
    assert data.image(0)[y, x].min() > 200
    data.save(tmp_path / "b.xml")
    (image,) = metadata.load_image_dataset_metadata(str(tmp_path / "b.xml")).images
    assert_array_equal([(p.x, p.y) for _, p in sorted(image.boxes[0].parts.items())], POINTS)


def test_a_dlib_file_that_is_truly_latin_1_is_read(load):
    box = "<box><part name='tête' x='1' y='2'/></box>"
    text = f"<?xml version='1.0' encoding='ISO-8859-1'?><dataset><image file='a'>{box}</image>"
    assert load("a.xml", f"{text}</dataset>".encode("latin-1")).point_names == ["tête"]
