"""Folders as users keep them, and the real sets."""

import json

import numpy as np
import pydicom
import pytest

import pdmcore
from pdmcore import Contour, Dataset

PTS = "version: 1\nn_points: 2\n{\n1 1\n3 4\n}\n"


def write(folder, *names, text=PTS):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("labels", "images"), [(".", "."), (".", "images"), ("labels", "images")])
def test_images_are_found_and_strays_passed_over(tmp_path, photo, labels, images):
    for level, name in enumerate(("a 2.JPG", "a 10.png", "руки.png")):
        photo(f"{images}/{name}", level)
    write(tmp_path / labels, "a 10.pts", "a 2.pts", "руки_1.pts", "руки_2.pts")
    write(
        tmp_path,
        "Thumbs.db",
        "._a 2.JPG",
        "._a 2.pts",
        "notes.csv",
        "notes.json",
        "notes.xml",
        text="?",
    )
    data = Dataset.load(tmp_path)
    assert [data.image(at)[0, 0] for at in range(len(data))] == [0, 1, 2, 2]


def test_images_elsewhere_can_be_named(tmp_path, photo):
    photo("far/a.png")
    write(tmp_path, "a.pts")
    assert Dataset.load(tmp_path, images=tmp_path / "far").has_images


def test_a_file_with_another_point_count_is_named(tmp_path):
    write(tmp_path, "b.pts", "c.pts")
    write(tmp_path, "a.pts", text="{\n1 1\n}")
    with pytest.raises(ValueError, match=r"a\.pts.* 1 points.*others have 2"):
        Dataset.load(tmp_path)


def test_a_label_with_no_image_and_an_image_with_no_label_are_named(tmp_path, photo):
    write(tmp_path, "a.pts", "lonely.pts")
    photo("a.png")
    photo("spare.png")
    with pytest.warns(UserWarning, match=r"lonely\.pts|spare\.png") as warned:
        data = Dataset.load(tmp_path)
    assert len(warned) == 2
    with pytest.raises(FileNotFoundError, match="lonely"):
        data.image(1)


def test_two_images_for_one_label_are_refused(tmp_path, photo):
    write(tmp_path, "a.pts")
    photo("a.png")
    photo("a.jpg")
    with pytest.raises(pdmcore.Error, match=r"a\.jpg and a\.png"):
        Dataset.load(tmp_path)


def test_two_sets_of_labels_in_one_folder_are_never_merged(tmp_path, photo):
    photo("a.png")
    write(tmp_path, "a.tps", "predicted.tps", text="LM=1\n1 2\nIMAGE=a.png")
    write(tmp_path, "a.csv", text="name,image,x0,y0\na,a.png,5,6")
    with pytest.raises(pdmcore.Error, match="2 formats"):
        Dataset.load(tmp_path)
    with pytest.raises(pdmcore.Error, match=r"both label a\.png"):
        Dataset.load(tmp_path, format="tps")
    assert Dataset.load(tmp_path, format="csv").shapes.tolist() == [[[5, 6]]]


def test_contours_mirror_and_groups_can_be_given(tmp_path):
    write(tmp_path, "ann-1.pts", "ann-2.pts", "bo-1.pts")
    write(tmp_path, "scheme.json", text='{"contours": [{"points": [0, 1]}], "mirror": [0, 1]}')
    data = Dataset.load(tmp_path, mirror=[1, 0], groups=r"(\w+)-")
    assert (data.contours, data.mirror) == ([Contour([0, 1])], (1, 0))
    assert data.groups == ["ann", "ann", "bo"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("path", "size", "first", "pictured"),
    [
        ("hands", (40, 56, 2), (601.1, 276.122), True),
        ("wings", (58, 12, 2), (290, 372), True),
        ("shapes/ape_skulls", (51, 41, 3), None, False),
        ("formats/coco", (4, 21, 2), (np.nan, np.nan), True),
        ("formats/dlib", (18, 68, 2), (201, 107), True),
        ("formats/curves.tps", (2, 12, 2), (1404, 707), False),
        ("formats/scaled.tps", (2, 12, 2), (1404, 707), False),
        ("formats/three_columns.tps", (144, 21, 3), (10, 10.228, 9.978), False),
        ("formats/trilobites.tps", (300, 16, 2), (3.671741, -0.849694), False),
        ("formats/face.ljson", (1, 68, 2), (200.534483, 268.62069), False),
        ("formats/gorilla.fcsv", (1, 41, 3), (-111.987, -312.757, -148.078), False),
        ("formats/idav_3d.pts", (1, 624, 3), None, False),
        ("formats/takeo.pts", (1, 68, 2), (31.310345, 98.612347), True),
    ],
)
def test_files_from_other_tools_are_read(real_data, path, size, first, pictured):
    data = Dataset.load(real_data / path)
    assert (data.shapes.shape, data.has_images) == (size, pictured)
    assert first is None or np.array_equal(data.shapes[0, 0], first, equal_nan=True)


@pytest.mark.parametrize(("labels", "trials"), [("lfpw/test", "lfpw"), ("imm_faces", "imm_faces")])
def test_faces_come_with_their_contours(real_data, labels, trials):
    data = Dataset.load(real_data / labels)
    expected = json.loads((real_data / trials / "trials.json").read_text())
    assert data.contours == [Contour(**contour) for contour in expected["contours"]]
    assert list(data.mirror or ()) == expected.get("mirror", [])


def test_muct_has_hidden_points_and_is_not_the_ibug_scheme(real_data):
    data = Dataset.load(real_data / "shapes/muct.csv")
    assert (data.shapes.shape, data.mirror, data.contours) == ((3755, 68, 2), None, [])
    assert np.isnan(data.shapes).any()
    assert not (data.shapes == 0).all(axis=2).any()


def fcsv(**points):
    return "".join(f"1,{x},0,1,0,0,0,1,1,1,0,{name},,\n" for name, x in points.items())


def test_files_that_leave_out_a_named_point_are_matched_by_name(tmp_path):
    write(tmp_path, "1.fcsv", text=fcsv(chin=-1, nose=-2))
    write(tmp_path, "2.fcsv", text=fcsv(nose=-4, ear=-5, chin=-3))
    data = Dataset.load(tmp_path)
    assert data.point_names == ["nose", "ear", "chin"]
    assert np.array_equal(data.shapes[..., 0], [[2, np.nan, 1], [4, 5, 3]], equal_nan=True)


def test_points_that_slicer_renumbered_are_matched_by_position(tmp_path):
    write(tmp_path, "1.fcsv", text=fcsv(**{"F-1": -1, "F-2": -2, "F-3": -3}))
    write(tmp_path, "2.fcsv", text=fcsv(**{"F-1": -4, "F-2": -5, "F-4": -6}))
    assert Dataset.load(tmp_path).shapes[..., 0].tolist() == [[1, 2, 3], [4, 5, 6]]


def write_dicom(path, spacing):
    image = pydicom.Dataset()
    image.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    image.set_pixel_data(np.zeros((8, 8), np.uint8), "MONOCHROME2", bits_stored=8)
    image.PixelSpacing = spacing
    image.save_as(path, enforce_file_format=True)


@pytest.mark.filterwarnings("error")
def test_a_dicom_images_spacing_is_its_samples_scale(tmp_path):
    write(tmp_path, "a.pts")
    write_dicom(tmp_path / "a.dcm", [0.25, 0.25])
    data = Dataset.load(tmp_path)
    assert (data.scales.tolist(), data.units) == ([0.25], ["mm"])
    for name in ("out/a.csv", "other"):
        data.save(tmp_path / name)
        assert Dataset.load(tmp_path / name).units == ["mm"]
    write_dicom(tmp_path / "a.dcm", [0.25, 0.5])
    with pytest.warns(UserWarning, match="not square"):
        assert Dataset.load(tmp_path).scales is None
