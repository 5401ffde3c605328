"""Points are matched by name, predictions are no labels, and any table can be stated."""

import json
import os
import threading

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal

import pdmcore
from pdmcore import Dataset
from pdmcore.label_checks import check_labels
from support.fixtures import ROOT

SHAPE = np.array([[10, 20], [30, 21], [31, 40.0]])
NAN = [np.nan] * 2


def test_several_inputs_are_matched_by_name_in_any_order_or_case(load, tmp_path):
    load("a.csv", "nose_x,nose_y,ear_x,ear_y,tail_x,tail_y\n10,20,30,21,31,40\n")
    load("b.csv", "image,part,x,y\nb,Tail,31,40\nb,NOSE,10,20\n")
    data = Dataset.load([tmp_path / "a.csv", tmp_path / "b.csv"])
    assert_array_equal(data.shapes, [SHAPE, [SHAPE[0], NAN, SHAPE[2]]])
    load("c.csv", "a_x,a_y,b_x,b_y,c_x,c_y\n10,20,30,21,31,40\n")
    with pytest.raises(pdmcore.Error, match="no point in common"):
        Dataset.load([tmp_path / "a.csv", tmp_path / "c.csv"])


def test_names_that_differ_only_in_case_stay_apart_where_one_sample_has_both(load):
    data = load(
        "a.csv", "image,part,x,y\na,Go,1,2\na,go,3,4\nb,go,3,4\nb,Go,1,2\nb,N,5,6\nc,n,5,6\n"
    )
    assert data.point_names == ["Go", "go", "N"]


def test_a_scheme_file_follows_columns_that_have_been_moved(load, tmp_path):
    Dataset(None, [SHAPE], point_names=["a", "b", "c"], mirror=[1, 0, 2]).save(tmp_path / "t.csv")
    data = load("t.csv", "c_x,c_y,a_x,a_y,b_x,b_y\n31,40,10,20,30,21\n")
    assert_array_equal(data.shapes, [SHAPE])
    assert data.mirror == (1, 0, 2)


def test_evaluate_matches_the_labels_to_the_model(monkeypatch):
    model = pdmcore.load(ROOT / "tests/stored/cascade.pdm")
    monkeypatch.setattr(model, "point_names", list("abcdefghijklm"))
    hands = pdmcore.synthetic.hands(3, seed=3, size=(144, 120))
    shapes = hands.shapes[:, np.linspace(0, 55, 13).astype(int)]
    data = Dataset(list(map(hands.image, range(3))), shapes, point_names=model.point_names)
    turned = data.replace(shapes=shapes[:, ::-1], point_names=list("MLKJIHGFEDCBA"))
    assert_array_equal(pdmcore.evaluate(model, turned).points, pdmcore.evaluate(model, data).points)


@pytest.mark.parametrize(
    ("name", "format"),
    [(name, None) for name in ("out/", "a.tps", "a.xml", "a.json", "a.csv")] + [("out", "yolo")],
)
def test_a_saved_prediction_is_still_one(tmp_path, photo, name, format):
    photo("a.png")
    Dataset([tmp_path / "a.png"], [SHAPE + 0.123], confidences=[0.5]).save(
        f"{tmp_path}/{name}", format=format
    )
    assert Dataset.load(tmp_path / name).confidences == [0.5]


def test_a_prediction_that_someone_has_corrected_is_a_label(tmp_path):
    Dataset(None, [SHAPE, SHAPE + 1], confidences=[0.5, 0.5]).save(path := tmp_path / "a.tps")
    path.write_text(path.read_text().replace("10.0 20.0", "12.0 20.0"))
    with pytest.warns(UserWarning, match="predictions=True"):
        assert Dataset.load(path).shapes[:, 0, 0].tolist() == [12]


def test_yolos_scores_are_not_its_flags(load, photo):
    photo("images/a.png")
    line = "0 0.5 0.5 0.4 0.4 0.4 0.4 0.98 0.5 0.6 0.3 0 0 0.02 0.91\n"
    with pytest.raises(pdmcore.Error, match="kpt_shape"):
        load("labels/a.txt", line)
    data = load("data.yaml", "kpt_shape: [3, 3]\n")
    assert (data.visible.tolist(), data.confidences) == ([[True, False, False]], [0.91])
    assert np.isnan(data.shapes[0, :, 0]).tolist() == [False, False, True]


def test_a_yolo_set_is_split_and_has_pictures_that_ultralytics_reads(tmp_path, photo):
    for at in range(5):
        photo(f"{at}.pgm", at)
    data = Dataset(sorted(tmp_path.iterdir()), [SHAPE] * 5)
    data.save(root := tmp_path / "pose", format="yolo")
    described = yaml.safe_load((root / "data.yaml").read_text())
    train, val = ((root / described[split]).read_text().split() for split in ("train", "val"))
    assert (len(train), val) == (4, ["./images/train/4.png"])
    assert_allclose(Dataset.load(root).shapes, data.shapes)


def test_cvat_leaves_out_each_interpolated_object_and_turns_its_boxes(load):
    def track(keys):
        point = '<points frame="{}" keyframe="{}" points="1,2;3,4;5,1"/>'
        return f'<track label="fish">{"".join(map(point.format, range(3), keys))}</track>'

    with pytest.warns(UserWarning, match="1 shape that CVAT interpolated"):
        assert len(load("a.xml", f"<annotations>{track('111')}{track('101')}</annotations>")) == 5
    box = '<box label="fish" xtl="{}" ytl="90" xbr="{}" ybr="110" rotation="45"/>'
    boxes = "".join(box.format(x - 80, x + 80) for x in (100, 140))
    point = '<points label="{}" points="{},{}"/>'
    ends = [(name, x + by, 100 + by) for x in (100, 140) for name, by in (("a", -50), ("b", 50))]
    marks = boxes + "".join(point.format(*end) for end in ends)
    data = load("b.xml", f'<annotations><image name="a.png">{marks}</image></annotations>')
    assert (data.shapes[..., 0] + 0.5).tolist() == [[50, 150], [90, 190]]


def test_anylabeling_marks_covered_points_and_its_own_guesses(load):
    shapes = [
        {
            "label": name,
            "points": [at],
            "shape_type": "point",
            "difficult": name == "b",
            "score": 0.5,
        }
        for name, at in zip("abc", SHAPE.tolist(), strict=True)
    ]
    data = load("a.json", json.dumps({"shapes": shapes, "imagePath": "a.png"}))
    assert (data.visible.tolist(), data.confidences) == ([[True, False, True]], [0.5])


def test_a_set_with_no_common_order_is_named():
    shapes = pdmcore.synthetic.hands(8, size=(144, 120)).shapes[:, ::4]
    shuffled = list(map(np.random.default_rng(0).permutation, shapes))
    findings = check_labels(Dataset(None, shuffled))
    assert ["no common order" in finding.problem for finding in findings] == [True] * 8


@pytest.mark.parametrize("row", ["5 35 15 45 {}", "5 15 35 45 {}", "{} 5 15 30 30"])
def test_a_box_in_a_list_is_not_two_points(load, row):
    with pytest.warns(UserWarning, match="are a box round the other points"):
        data = load("a.txt", "a.jpg " + row.format("10 20 30 21 31 40"), dims=2)
    assert_array_equal(data.shapes, [SHAPE])


def via_row(name, x, y):
    return f'a.jpg,"{{""name"":""point"",""cx"":{x},""cy"":{y}}}","{{""part"":""{name}""}}"\n'


VIA = "filename,shape,region\nblank.jpg,{},{}\n" + "".join(map(via_row, "abc", *SHAPE.T))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("10 20 30 21 31 40 0 0 99 99 1 a.jpg\n", "points=1-6,image=12"),
        ("Title\n10;30;31;20;21;40;a.jpg\n", {"x": range(1, 4), "y": "4-6", "image": 7}),
        ("Bild,r1,c1,r2,c2,r3,c3\na.jpg,20,10,21,30,40,31\n", "image=bild,x=c1,c2,c3,y=r1,r2,r3"),
        ("f,row,col\na.jpg,20,10\na.jpg,21,30\na.jpg,40,31\n", "image=f, x=col, y=row"),
        (VIA, "image=filename,x=shape.cx,y=shape.cy,point=region.part"),
    ],
)
def test_the_columns_of_any_table_can_be_named(load, text, columns):
    data = load("a.txt", text, columns=columns)
    assert_array_equal(data.shapes, [SHAPE])
    assert data.image_names == ["a.jpg"]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (None, "--columns"),
        ("x=col", "equally many"),
        ("x=col,y=line", "no row with all of the columns col, line"),
        ("x=col,y=row,size=f", "'size' is no role"),
    ],
)
def test_a_refusal_shows_how_to_name_columns(load, columns, cause):
    with pytest.raises(pdmcore.Error, match=cause):
        load("a.csv", "f,row,col\na.jpg,20,10\n", columns=columns)


def test_an_empty_column_of_points_leaves_their_order(load):
    assert_array_equal(
        load("a.csv", "image,point,x,y\na,,10,20\na,,30,21\na,,31,40\n").shapes, [SHAPE]
    )


def test_labels_in_one_subfolder_load_and_those_in_two_are_named(load, tmp_path):
    load("mine/a.csv", "x1,y1\n1,2\n")
    assert len(Dataset.load(tmp_path)) == 1
    load("yours/a.csv", "x1,y1\n1,2\n")
    with pytest.raises(pdmcore.Error, match=r"mine, .*yours"):
        Dataset.load(tmp_path)


def test_stereomorphs_curves_are_resampled(tmp_path):
    for length in (5, 9):
        rows = "".join(f"{x}\t7\n" for x in np.linspace(10, 50, length))
        curve = f"<edge type=matrix ncol=2>\n{rows}</edge>"
        contents = f"<shapes type=list><curves.pixel type=list>{curve}</curves.pixel></shapes>"
        (tmp_path / f"{length}.txt").write_text(contents)
    assert_allclose(Dataset.load(tmp_path, curves=True).shapes[..., 0], [range(10, 51, 10)] * 2)


def test_input_without_an_end_is_refused_at_once(load):
    aliases = "".join(f"a{at}: &a{at} [{f'*a{at - 1}, ' * 9}]\n" for at in range(1, 12))
    with pytest.raises(pdmcore.Error, match="aliases expand"):
        load("data.yaml", f"kpt_shape: [3, 3]\na0: &a0 [x]\n{aliases}")
    with pytest.raises(pdmcore.Error, match="is empty"):
        load("data.yaml", "")
    for read in (pdmcore.load, Dataset.load, pdmcore.images.read_image):
        with pytest.raises(pdmcore.Error, match="device"):
            read("/dev/zero")


def test_a_pipe_is_read_up_to_the_limit(tmp_path, monkeypatch):
    def piped(text):
        threading.Thread(target=(tmp_path / "a.csv").write_text, args=(text,)).start()
        return Dataset.load(tmp_path / "a.csv")

    os.mkfifo(tmp_path / "a.csv")
    assert piped("x1,y1\n1,2\n").shapes.tolist() == [[[1, 2]]]
    monkeypatch.setattr("pdmcore.data.loading.MAX_FILE_BYTES", 5)
    with pytest.raises(pdmcore.Error, match="too large"):
        piped("x1,y1\n1,2\n")
