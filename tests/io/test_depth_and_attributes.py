"""Tables that hold a depth for each point, and attributes for each sample."""

from pathlib import Path

import numpy as np
import pytest

import pdmcore
from pdmcore import Dataset
from pdmcore.images import write_image

SHAPES = np.random.default_rng(0).uniform(5, 25, (2, 3, 3)).round(2)


@pytest.fixture(autouse=True)
def _photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.png", "b.png"):
        write_image(name, np.zeros((40, 60), np.uint8))


def test_a_table_keeps_depth_images_and_attributes_of_any_name():
    names = ("yaw", "gaze_x", "gaze_y", "name", "scale", "=1+1", 'a, "b" (mm)', "côté")
    attributes = {name: [at + 0.25, np.nan] for at, name in enumerate(names)}
    Dataset(["a.png", "b.png"], SHAPES, attributes=attributes).save("labels.csv")
    assert ",attribute:=1+1," in Path("labels.csv").read_text("utf-8")
    data = Dataset.load("labels.csv")
    assert (data.has_images, data.names, data.scales) == (True, ["a", "b"], None)
    np.testing.assert_equal((data.shapes, data.attributes), (SHAPES, attributes))


def test_a_format_that_cannot_hold_attributes_says_so():
    data = Dataset(None, SHAPES, attributes={"age": [1, 2]})
    with pytest.warns(UserWarning, match="tps format cannot hold attributes"):
        data.save("labels.tps")


def test_an_attribute_that_some_files_lack_is_unknown_there():
    Path("one.csv").write_text("Attribute: age,image,x0,y0,x1,y1\n31.5,a.png,1,2,3,4\n")
    Path("two.csv").write_text("image,x0,y0,x1,y1\nb.png,5,6,7,8\n")
    np.testing.assert_equal(Dataset.load(".").attributes, {"age": [31.5, np.nan]})


@pytest.mark.parametrize(
    ("headings", "cells", "cause"),
    [
        ("attribute:side", "left", "line 2: 'left' is not a number"),
        ("attribute:age,attribute:age", "1,2", "two columns are 'attribute:age'"),
        ("attribute:", "1", "name must be printable text"),
    ],
)
def test_a_bad_attribute_is_refused_with_the_cause(headings, cells, cause):
    Path("labels.csv").write_text(f"x0,y0,x1,y1,{headings}\n1,2,3,4,{cells}\n")
    with pytest.raises(pdmcore.Error, match=cause):
        Dataset.load("labels.csv")


def test_depth_is_resized_with_its_image_and_not_turned_over_with_y():
    Path("labels.csv").write_text(
        "image,image_width,image_height,x0,y0,z0,x1,y1,z1\na.png,30,20,4.5,9.5,-3,9.5,4.5,3\n"
    )
    data = Dataset.load("labels.csv", image_sizes="scale", y_up=True)
    assert data.shapes.tolist() == [[[9.5, 20.5, -6], [19.5, 30.5, 6]]]
