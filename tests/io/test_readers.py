"""Each format as its own tools, and its users, write it."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pdmcore
from pdmcore import Contour, Dataset
from pdmcore.io import limits

CASES = Path(__file__).parent / "cases"
NAN = [np.nan, np.nan]
PTS = "version: 1\nn_points: 2\n{\n1 1\n30.5 4.25\n}\n"
TPS = "LM=2\n290.0 10.5\n3.25 4.0\nIMAGE=wing.png\nID=w1\nSCALE=0.5\n"
CSV = "id,X1,Y1,X2,Y2\na,1234.5,2,3.25,4\nb,5,6,,\n"
ANY_TEXT = {
    "as is": lambda t: t,
    "BOM": lambda t: "\ufeff" + t,
    "CRLF": lambda t: t.replace("\n", "\r\n"),
    "CR": lambda t: t.replace("\n", "\r"),
    "blank lines": lambda t: "\n" + t.replace("\n", " \n\n"),
    "no last newline": str.rstrip,
}
ROWS_OF_NUMBERS = ANY_TEXT | {
    "tabs": lambda t: t.replace(" ", "\t"),
    "commas between": lambda t: t.replace("5 4", "5,4"),
    "decimal commas": lambda t: t.replace(".", ",").replace(",png", ".png"),
}
TPS_FORMS = ROWS_OF_NUMBERS | {
    "lower case": str.lower,
    "bare points": lambda t: t.replace(".0", "."),
    "spaces": lambda t: t.replace("=", " = "),
    "comment": lambda t: t + "COMMENT=LM=3 was hard\nto see\n",
    "Windows path": lambda t: t.replace("wing.png", r"C:\My photos\WING.PNG"),
    "Windows text": lambda t: (t + "COMMENT=Müller\n").encode("cp1252"),
}
CSV_FORMS = ANY_TEXT | {
    "semicolons": lambda t: t.replace(",", ";").replace(".", ","),
    "tabs": lambda t: t.replace(",", "\t"),
    "quoted decimal commas": lambda t: t.replace("1234.5", '"1234,5"').replace("3.25", '"3,25"'),
    "thousands": lambda t: t.replace("1234.5", '"1,234.5"'),
    "title and empty rows": lambda t: "Wings, May,,,\n,,,,\n" + t + ",,,,\n",
    "MUCT headings": lambda t: t.replace("id,X1,Y1,X2,Y2", "name,x00,y00,x01,y01"),
    "spaced headings": lambda t: t.replace(
        "X1,Y1,X2,Y2", " x 1 (px), y 1 (px), x 2 (px), y 2 (px)"
    ),
    "named points": lambda t: t.replace("X1,Y1,X2,Y2", "nose_x,nose_y,tail_x,tail_y"),
    "units row": lambda t: t.replace("Y2\n", "Y2\n,px,px,px,px\n"),
    "total row": lambda t: t + "Total,1239.5,8,3.25,4\n",
    "NA": lambda t: t.replace(",,", ",NA,NA"),
    "other column order": lambda _: "Y2,X2,id,X1,Y1\n4,3.25,a,1234.5,2\n,,b,5,6\n",
}


@pytest.mark.parametrize("form", ROWS_OF_NUMBERS)
def test_pts_counts_from_one(load, form):
    assert load("a.PTS", ROWS_OF_NUMBERS[form](PTS)).shapes.tolist() == [[[0, 0], [29.5, 3.25]]]


def test_an_idav_pts_is_read_in_3d(load):
    data = load("a.pts", "Version 1.0\n2\nS000 1 2 3\nS001 9999 9999 9999\n")
    assert_array_equal(data.shapes, [[[1, 2, 3], [np.nan] * 3]])


@pytest.mark.parametrize("form", TPS_FORMS)
def test_tps_is_turned_over_by_its_image_and_not_scaled(load, photo, form):
    photo("wing.png")
    data = load("a.tps", TPS_FORMS[form](TPS))
    assert data.shapes.tolist() == [[[290, 69.5], [3.25, 76]]]
    assert (data.names, data.scales.tolist(), data.y_up) == (["w1"], [0.5], False)


def test_tps_with_no_image_is_kept_as_written_and_says_so(load):
    data = load("a.tps", TPS)
    assert (data.shapes[0, 0].tolist(), data.y_up) == ([290, 10.5], True)
    with pytest.raises(FileNotFoundError, match=r"wing\.png"):
        data.image(0)


@pytest.mark.parametrize("header", ["LM3=1", "lm=1\tskull"])
def test_tps_has_three_columns_under_either_keyword(load, header):
    assert load("a.tps", f"{header}\n1 2 3\n").shapes.tolist() == [[[1, 2, 3]]]


def test_tps_marks_missing_points_but_a_negative_point_is_real(load):
    with pytest.warns(UserWarning, match=r"\(-1, -1\) is read as missing"):
        data = load("a.tps", "LM=4\n-1 -1\n-999.0 -999.0\n-0.3 0.2\n-1 -2\nSCALE=10\n")
    assert_array_equal(data.scaled_shapes(), [[NAN, NAN, [-3, 2], [-10, -20]]])


@pytest.mark.parametrize("line", ["SCALE=\n", ""])
def test_a_scale_on_only_some_specimens_never_mixes_units(load, line):
    with pytest.warns(UserWarning, match="none for w2|line 11: SCALE="):
        data = load("a.tps", TPS + "LM=2\n290 10.5\n3.25 4\nID=w2\n" + line)
    assert_array_equal(data.shapes[0], data.shapes[1])
    with pytest.raises(pdmcore.Error, match="w2"):
        data.scaled_shapes()


def test_an_empty_scale_is_named_by_its_line():
    with pytest.warns(UserWarning, match="line 6: SCALE= gives no scale"):
        assert Dataset.load(CASES / "tps_empty_scale").scales is None


def test_tpsdigs_windows_text_is_read():
    data = Dataset.load(CASES / "tps_windows_1252")
    assert (data.names, data.has_images) == (["Größe", "Grüße"], True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["é", "Größe", "Ångström’s 5 µm", "ÉÈ ½°"])
def test_tps_names_are_right_from_any_usual_program(load, name, encoding):
    assert load("a.tps", TPS.replace("w1", name).encode(encoding)).names == [name]


def test_tps_in_another_code_page_takes_an_encoding(load):
    contents = TPS.replace("w1", "крыло").encode("cp1251")
    assert load("a.tps", contents, encoding="cp1251").names == ["крыло"]
    with pytest.raises(pdmcore.Error, match="no text encoding 'russian'"):
        load("a.tps", contents, encoding="russian")


def test_tps_curves_stay_apart_unless_asked_for(load, photo):
    photo("a.png")
    text = "LM=1\n1 2\nCURVES=1\nPOINTS=2\n3 4\n5 6\nIMAGE=a.png\n"
    assert load("a.tps", text).shapes.tolist() == [[[1, 78]]]
    assert load("a.tps", text).curves[0][0].tolist() == [[3, 76], [5, 74]]
    joined = load("a.tps", text, curves=True)
    assert (joined.shapes[0, :, 1].tolist(), joined.contours) == ([78, 76, 74], [Contour([1, 2])])


def test_joining_curves_keeps_the_landmarks_names_and_contours(load, tmp_path):
    scheme = '{"point_names": ["root", "tip"], "contours": [{"points": [0, 1]}]}'
    (tmp_path / "a.tps.scheme.json").write_text(scheme)
    joined = load("a.tps", "LM=2\n1 2\n7 9\nCURVES=1\nPOINTS=2\n3 4\n5 6\n", curves=True)
    assert joined.point_names == ["root", "tip", "curve0_0", "curve0_1"]
    assert joined.contours == [Contour([0, 1]), Contour([2, 3])]


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize("form", CSV_FORMS)
def test_a_spreadsheet_gives_the_same_shapes_as_a_clean_file(load, form):
    data = load("a.csv", CSV_FORMS[form](CSV))
    assert_array_equal(data.shapes, [[[1234.5, 2], [3.25, 4]], [[5, 6], NAN]])
    assert data.names == ["a", "b"]


def test_ml_morphs_boxes_are_not_taken_for_points(load):
    data = load("a.csv", "id,box_id,box_top,box_left,X0,Y0,X1,Y1\npred/a.jpg,1_2,1,2,3,4,5,6\n")
    assert data.shapes.tolist() == [[[3, 4], [5, 6]]]


def test_a_deeplabcut_project_gives_one_sample_an_animal(load, photo, tmp_path):
    photo("labeled-data/day1/img0.png")
    text = (
        "scorer,,,me,me,me,me,me,me,me,me,me,me\n"
        "individuals,,,a,a,a,a,b,b,b,b,single,single\n"
        "bodyparts,,,leftear,leftear,rightear,rightear,leftear,leftear,rightear,rightear,cup,cup\n"
        "coords,,,x,y,x,y,x,y,x,y,x,y\n"
        "labeled-data,day1,img0.png,1,2,3,4,,,7,8,9,9\n"
    )
    load("labeled-data/day1/CollectedData_me.csv", text)
    data = Dataset.load(tmp_path)
    assert_array_equal(data.shapes, [[[1, 2], [3, 4]], [NAN, [7, 8]]])
    assert (data.point_names, data.mirror, data.has_images) == (
        ["leftear", "rightear"],
        (1, 0),
        True,
    )


def test_dlib_gives_one_sample_a_box_with_parts_in_numeric_order(load, photo):
    photo("é.png")
    data = load(
        "a.xml",
        "<?xml version='1.0' encoding='ISO-8859-1'?><dataset><images><image file='é.png'>"
        "<box><part name='10' x='3' y='4' exact='9.2 9.1'/><part name='2' x='1' y='2'/></box>"
        "<box ignore='1'><part name='2' x='0' y='0'/></box><box/>"
        "<box><part name='10' x='5' y='6'/></box></image></images></dataset>",
    )
    assert_array_equal(data.shapes, [[[1, 2], [3, 4]], [NAN, [5, 6]]])
    assert (data.names, data.has_images) == (["é_1", "é_2"], True)


def coco(*annotations):
    person = {"id": 1, "name": "person", "keypoints": ["nose", "left_eye", "right_eye"]}
    return json.dumps(
        {
            "images": [{"id": 7, "file_name": "a.png"}],
            "annotations": [{"image_id": 7, "category_id": 1} | one for one in annotations],
            "categories": [
                person | {"skeleton": [[2, 1], [1, 3]]},
                {"id": 2, "name": "ball", "keypoints": ["top"]},
            ],
        }
    )


def test_coco_leaves_out_unlabelled_points_and_objects(load, photo):
    photo("val2017/a.png")
    text = coco(
        {"keypoints": [1, 2, 2, 3, 4, 1, 5, 6, 0]},
        {"keypoints": [0] * 9},
        {"keypoints": [1] * 9, "iscrowd": 1},
    )
    data = load("annotations/person_keypoints_val2017.json", text)
    assert_array_equal(data.shapes, [[[1, 2], [3, 4], NAN]])
    assert (data.contours, data.mirror, data.has_images) == ([Contour([1, 0, 2])], (0, 2, 1), True)


def test_coco_categories_with_different_points_must_be_chosen_between(load):
    text = coco({"keypoints": [1] * 9}, {"keypoints": [8, 9, 2], "category_id": 2})
    with pytest.raises(pdmcore.Error, match="person, ball"):
        load("a.json", text)
    assert load("a.json", text, category="ball").shapes.tolist() == [[[8, 9]]]


def test_ljson_has_y_first(load):
    landmarks = {"points": [[1, 2], [None, None], [5, 6]], "connectivity": [[0, 1], [1, 2], [2, 0]]}
    data = load("a.ljson", json.dumps({"version": 2, "labels": [], "landmarks": landmarks}))
    assert_array_equal(data.shapes, [[[2, 1], NAN, [6, 5]]])
    assert data.contours == [Contour(range(3), closed=True)]


def test_slicers_two_formats_and_coordinate_systems_agree(load, tmp_path):
    points = [{"label": "b", "positionStatus": "missing"}, {"label": "a", "position": [1, 2, 3]}]
    load("2.mrk.json", json.dumps({"markups": [{"type": "Fiducial", "controlPoints": points}]}))
    load(
        "1.fcsv",
        "# CoordinateSystem = 0\n1,-1,-2,3,0,0,0,1,1,1,0,a,,,2,0\n2,0,0,0,0,0,0,1,1,1,0,b,,,3,0\n",
    )
    assert_array_equal(Dataset.load(tmp_path).shapes, [[[1, 2, 3], [np.nan] * 3]] * 2)


ENTITY = "<!DOCTYPE d [<!ENTITY e {}>]><dataset>&e;</dataset>"
REFUSALS = [
    ("a.pts", PTS.replace("1 1\n", ""), "line 2: n_points is 2, but 1"),
    ("a.pts", PTS.replace("}", ""), "line 5: the file is cut off"),
    ("a.pts", PTS.replace("4.25", "4.2.5"), "line 5: '4.2.5' is not a number"),
    ("a.pts", PTS.encode("utf-16"), "UTF-8"),
    ("a.asf", "3\n0 4 0.1 0.2 0 0 1\n", "line 1: 3 points are declared"),
    ("a.tps", TPS.replace("LM=2", "LM=3"), "line 1: 3 points are declared, but 2"),
    ("a.tps", TPS.replace("LM=2", "LM=1"), "line 3: there are more points"),
    ("a.tps", TPS + TPS + "LM=1\n1 2\nID=odd", "line 13: odd has 1 points"),
    ("a.tps", "LM=999999999\n", "the limit is 100,000"),
    ("a.tps", "LM=0\nCURVES=1\nPOINTS=1\n1 2\n", "curves=True"),
    ("a.csv", CSV.replace("1234.5", '"1,234"'), "line 2: the comma in '1,234' may mark"),
    ("a.csv", CSV.replace("3.25", "3,25"), "line 2: there are 6 cells for 5"),
    ("a.csv", CSV + "c,1,2", "line 4: there are 3 cells for 5"),
    ("a.csv", CSV.replace("Y2", "note"), "line 1: point '2' has no y"),
    ("a.csv", "1,2,3,4\n", "no header"),
    ("a.xml", "<dataset>\n<images>", "line 2: not valid XML"),
    ("a.xml", ENTITY.format('"ha"'), "entities"),
    ("a.xml", ENTITY.format('SYSTEM "a.xml"'), "entities"),
    ("a.json", "[" * 100_000, "nested too deeply"),
    ("a.json", '{\n"images": [,', "line 2: not valid JSON"),
    ("a.json", "{}", "in a known layout"),
    ("a.doc", "", "not a label file"),
]


@pytest.mark.parametrize(("name", "contents", "cause"), REFUSALS, ids=[r[2] for r in REFUSALS])
def test_a_bad_file_is_refused_with_its_name_and_the_cause(load, name, contents, cause):
    with pytest.raises(pdmcore.Error, match=f"{name}.*{cause}"):
        load(name, contents)


def test_a_file_past_the_size_limit_is_not_read(tmp_path):
    with (tmp_path / "a.tps").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(pdmcore.Error, match="too large"):
        Dataset.load(tmp_path / "a.tps")


def test_specimens_that_are_not_digitised_yet_are_left_out(load):
    with pytest.warns(UserWarning, match="no landmarks: later"):
        assert load("a.tps", "LM=0\nID=later\n" + TPS).names == ["w1"]
