"""Each label gets its own image, and is moved by that image's size alone."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import pdmcore
from pdmcore import Dataset
from pdmcore.data.axes import move_to_pixels
from pdmcore.images import encode_image, write_image
from pdmcore.io.pictures import EmbeddedImage
from pdmcore.io.records import LabelFile, Sample

PTS = "{\n1 1\n3 4\n}\n"


def coco(file_name, width, height):
    return json.dumps(
        {
            "images": [{"id": 1, "file_name": file_name, "width": width, "height": height}],
            "annotations": [{"image_id": 1, "category_id": 1, "keypoints": [10, 20, 2]}],
            "categories": [{"id": 1, "name": "wing", "keypoints": ["a"]}],
        }
    )


@pytest.mark.parametrize("labels", [("img", "img_2"), ("img_1", "img_2")])
def test_a_numbered_label_does_not_take_the_image_of_another(tmp_path, photo, labels):
    photo("img.png")
    photo(f"{labels[0]}.png")
    for name in labels:
        (tmp_path / f"{name}.pts").write_text(PTS)
    with pytest.warns(UserWarning, match=r"no image was found for .*img_2|no labels: img"):
        assert Dataset.load(tmp_path).image_names == [f"{labels[0]}.png", None]


@pytest.mark.parametrize("other", ["b/1.png", "1.jpg", r"C:\b\1.png"])
def test_a_lost_image_is_not_replaced_by_its_namesake(load, photo, other):
    photo("1.png")
    with pytest.warns(UserWarning, match=r"no image was found for .*line 3"):
        data = load("t.csv", f"image,x0,y0\n1.png,1,2\n{other},3,4\n")
    assert [data.has_image(0), data.has_image(1)] == [True, False]


def test_labels_that_were_moved_keep_their_images_subfolders(load, photo):
    photo("day1/a.png", 1)
    photo("day2/a.png", 2)
    data = load("t.csv", "image,x0,y0\nC:\\me\\day1\\a.png,1,2\nC:\\me\\day2\\a.png,3,4\n")
    assert [data.image(0).max(), data.image(1).max()] == [1, 2]


def test_subfolders_of_labels_go_with_those_of_images(load, photo, tmp_path):
    for level, day in enumerate(["day1", "day2"]):
        photo(f"images/{day}/a.png", level)
        load(f"labels/{day}/a.pts", PTS)
    data = Dataset.load(tmp_path)
    assert [data.image(0).max(), data.image(1).max()] == [0, 1]


def test_a_stated_size_is_checked_and_can_be_scaled_from(load, photo):
    photo("a.png")
    with pytest.raises(pdmcore.Error, match=r"50×40.*100×80.*image_sizes="):
        load("a.json", coco("a.png", 50, 40))
    scaled = load("a.json", coco("a.png", 50, 40), image_sizes="scale")
    ignored = load("a.json", coco("a.png", 50, 40), image_sizes="ignore")
    assert (scaled.shapes.tolist(), ignored.shapes.tolist()) == ([[[20.5, 40.5]]], [[[10, 20]]])


def dotted_photo(path, orientation):
    """Black, with a white pixel that is stored at (10, 20)."""
    pixels = np.zeros((40, 50), np.uint8)
    pixels[20, 10] = 255
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(pixels).save(path, exif=exif, quality=100)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_points_on_the_stored_pixels_are_turned_with_the_image(load, tmp_path, orientation):
    dotted_photo(tmp_path / "a.jpg", orientation)
    part = '<part name="00" x="10" y="20"'
    image = f"<image file='a.jpg'><box>{part}/></box></image>"
    data = load("a.xml", f"<dataset><images>{image}</images></dataset>")
    x, y = data.shapes[0, 0].astype(int)
    assert data.image(0)[y, x] > 200
    written = data.save(tmp_path / "b.xml")[0].read_text()
    assert part in written.replace("'", '"')


def test_a_stated_size_shows_that_a_tool_ignored_the_orientation(load, tmp_path):
    dotted_photo(tmp_path / "a.jpg", orientation=6)
    assert load("a.json", coco("a.jpg", 50, 40)).shapes.tolist() == [[[19, 10]]]
    assert load("a.json", coco("a.jpg", 40, 50)).shapes.tolist() == [[[10, 20]]]


@pytest.mark.parametrize("height", [30, 80])
def test_a_specimen_with_no_image_borrows_no_height(load, tmp_path, height):
    write_image(tmp_path / "a.png", np.zeros((height, 20), np.uint8))
    (tmp_path / "broken.png").write_text("?")
    text = "".join(f"LM=1\n1 2\nIMAGE={name}.png\n" for name in ("a", "lost", "broken"))
    with pytest.warns(UserWarning, match=r"lost|broken") as warned:
        assert load("a.tps", text).shapes[:, 0, 1].tolist() == [height - 2, -2, -2]
    assert "negative, for lost, broken" in str(warned[-1].message)


@pytest.mark.parametrize("header", ["id", "name,image"])
def test_a_table_is_turned_over_only_on_request(load, tmp_path, header):
    hands = pdmcore.synthetic.hands(6, size=(160, 120))
    upwards = (0, 120) + hands.shapes * (1, -1)
    rows = [header + "," + ",".join(f"X{at},Y{at}" for at in range(56))]
    for at, points in enumerate(upwards):
        write_image(tmp_path / f"{at}.png", hands.image(at))
        names = [f"{at}.png" for _ in header.split(",")]
        rows.append(",".join([*names, *map(str, points.ravel())]))
    assert np.array_equal(load("a.csv", "\n".join(rows)).shapes, upwards)
    assert np.allclose(load("a.csv", "\n".join(rows), y_up=True).shapes, hands.shapes)


def test_shapes_alone_load_without_opencv(tmp_path):
    (tmp_path / "a.tps").write_text("LM=1\n1 2\n")
    program = "import sys, pdmcore; pdmcore.Dataset.load(sys.argv[1]); print('cv2' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True)
    assert printed.strip() == "False"


def test_saved_objects_of_one_photo_find_it_beside_a_numbered_namesake(tmp_path, photo):
    photo("a.png", 1)
    photo("a_1.png", 2)
    paths = [tmp_path / name for name in ("a.png", "a.png", "a_1.png")]
    Dataset(paths, np.ones((3, 1, 2))).save(tmp_path / "out")
    data = Dataset.load(tmp_path / "out")
    assert [data.image(at).max() for at in range(3)] == [2, 1, 1]


def test_curves_move_with_the_points(tmp_path, photo):
    photo("a.png")
    sample = Sample(np.array([[0.5, 0.25]]), "a", curves=[np.array([[0.5, 0.25]])])
    labels = LabelFile(tmp_path / "a.json", [sample], axes="fractions", origin=0.5)
    move_to_pixels([labels], [tmp_path / "a.png"], y_up=None, size_rule="check")
    assert sample.points.tolist() == sample.curves[0].tolist() == [[49.5, 19.5]]


def test_a_picture_within_a_label_file_is_decoded_on_use():
    contents = encode_image(np.full((4, 5), 7, np.uint8), ".png")
    pictures = [EmbeddedImage(contents, "a.json"), EmbeddedImage(b"?", "b.json")]
    data = Dataset(pictures, np.ones((2, 1, 2)))
    assert (data.image(0).max(), data.image_size(0)) == (7, (5, 4))
    with pytest.raises(pdmcore.Error, match=r"b\.json: the image within"):
        data.image(1)
